"""Tables that come in parts and may be larger than memory."""
