"""What is known of logs without any label: when a tool reads wrongly, and how minerals read."""
