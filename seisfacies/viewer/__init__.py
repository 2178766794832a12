"""The viewer in the browser, where an interpreter looks, picks, updates and exports."""
