"""The one decoding loop, for decoder-only and encoder-decoder bundles alike."""
