import pytest

from claimwire_server.text.language import foreign_language


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Der Meeresspiegel ist seit 1900 um etwa zwanzig Zentimeter gestiegen, sagen Forscher aus Kiel.", "German"),
        ("Le niveau de la mer a augmenté d'environ vingt centimètres depuis 1900, selon des chercheurs.", "French"),
        (
            "研究人员表示，自一九零零年以来，全球海平面已经上升了大约二十厘米，而且上升的速度还在不断加快，沿海城市面临风险。",
            "Chinese",
        ),
        ("Sea level has risen by about twenty centimetres since 1900, say researchers in Kiel.", None),
        ("Plutella xylostella larvae resist Bacillus thuringiensis toxins via cadherin mutations.", None),
        ("😀 北京 Señor Müller: Coffee prevents cancer in older adults, scientists claim.", None),
        ("Eis schmilzt.", None),
    ],
)
def test_only_text_that_is_plainly_foreign_is_named(text, language):
    assert foreign_language(text) == language
