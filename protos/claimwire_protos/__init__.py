"""The claimwire.v1 protocol and the code generated from it."""
