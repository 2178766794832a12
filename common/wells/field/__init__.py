"""Tables about a field's wells, such as formation tops and well heads."""
