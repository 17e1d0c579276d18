from concurrent.futures import ThreadPoolExecutor


def write(client, seed, **settings):
    pieces = client.generate(
        "Drought and maize yields in Kenya", keywords=["irrigation", "smallholder"], seed=seed, **settings
    )
    return "".join(piece.text for piece in pieces)


def test_most_samples_use_a_keyword_and_a_seed_gives_its_text_whatever_else_runs(real):
    with ThreadPoolExecutor(10) as pool:
        texts = list(pool.map(lambda seed: write(real, seed, max_tokens=90 + 7 * seed), range(10)))
    assert sum("irrigat" in text.lower() or "smallholder" in text.lower() for text in texts) >= 6
    assert [write(real, seed, max_tokens=90 + 7 * seed) for seed in range(5)] == texts[:5]


def test_other_calls_are_answered_while_a_long_text_is_written(real):
    with ThreadPoolExecutor(1) as pool:
        long = pool.submit(write, real, 0, max_tokens=900, temperature=0, prefix="one two " * 20)
        searches = 0
        while not long.done():
            searches += bool(real.search("sea level").evidence)
    assert searches > 3
