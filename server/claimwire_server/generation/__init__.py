"""climateGPT-2: text from a title and keywords."""
