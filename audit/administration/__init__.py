"""What an administrator changes: sources and their policies. Each change is logged first."""
