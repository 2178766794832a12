"""What seisfacies and lithogiat share: metrics, KAN layers, runs, downloads and reports."""
