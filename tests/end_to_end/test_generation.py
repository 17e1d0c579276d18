from concurrent.futures import ThreadPoolExecutor


def write(client, seed, keywords=("irrigation", "smallholder"), **settings):
    pieces = client.generate("Drought and maize yields in Kenya", keywords=keywords, seed=seed, **settings)
    return "".join(piece.text for piece in pieces)


def test_samples_use_the_keywords_that_they_are_told(real):
    """A seed's text differs between processors, so this needs many samples. `eval generator` measures the share."""

    def using(**told):
        with ThreadPoolExecutor(32) as pool:
            texts = pool.map(lambda seed: write(real, seed, max_tokens=120, **told).lower(), range(32))
        return sum("irrigat" in text or "smallholder" in text for text in texts)

    assert using() >= using(keywords=()) + 10


def test_a_seed_gives_its_text_whatever_else_runs(real):
    def sample(seed):
        return write(real, seed, max_tokens=90 + 7 * seed)

    with ThreadPoolExecutor(10) as pool:
        together = list(pool.map(sample, range(10)))
    assert list(map(sample, range(5))) == together[:5]


def test_other_calls_are_answered_while_a_long_text_is_written(real):
    with ThreadPoolExecutor(1) as pool:
        long = pool.submit(write, real, 0, max_tokens=900, temperature=0, prefix="one two " * 20)
        searches = 0
        while not long.done():
            searches += bool(real.search("sea level").evidence)
    assert searches > 3
