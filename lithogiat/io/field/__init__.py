"""Tables about a field's wells: formation tops and well heads."""
