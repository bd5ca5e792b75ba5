"""What hidden variables imply beyond equations."""
