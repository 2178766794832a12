"""The wells' tables, each read into metres and two-way ms."""
