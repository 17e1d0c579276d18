"""`claimwire eval`: accuracy on labelled data."""
