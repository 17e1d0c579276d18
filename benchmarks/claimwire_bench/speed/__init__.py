"""`claimwire bench`: speed and memory."""
