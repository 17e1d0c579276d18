"""Small pages, feeds, PDF and PubMed files of our own."""

BODY = (
    "The ice sheet covers 10<sup>6</sup> km<sup>2</sup> and is losing mass as CO<sub>2</sub> rises, the survey found."
)
FILLER = "<p>Paragraph {} of the story tells how the team crossed the glacier and what they measured there.</p>"
PAGE = f"""<!DOCTYPE html><html><head><meta charset="utf-8"><title>Ice in retreat</title></head><body>
<div class="cookie-banner">We use cookies to improve your experience. Accept all cookies to go on.</div>
<nav><a href="/a">Home</a></nav><article><h1>Ice in retreat</h1><p class="finding-with-sidebar">{BODY}</p>
{"".join(map(FILLER.format, range(6)))}
</article><aside class="related"><a href="/b">Coffee cures baldness, study finds</a></aside></body></html>"""


def rss(*items):
    body = "".join(f"<item>{item}</item>" for item in items)
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>t</title>{body}</channel></rss>'


def pdf(pages):
    """A page is a list of (x, y, text) or (x, y, text, size). \\x01 draws a minus sign, and \\x02 the ligature fi."""
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[1/minus/fi]>>>>"
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for lines in pages:
        drawn = " ".join(
            f"BT /F {size[0] if size else 11} Tf {x} {y} Td <{text.encode().hex()}> Tj ET"
            for x, y, text, *size in lines
        )
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F {font}>>>>"
            f"/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(drawn)}>>\nstream\n{drawn}\nendstream")
    body, offsets = "%PDF-1.4\n", []
    for number, content in enumerate(objects, start=1):
        offsets.append(f"{len(body):010} 00000 n \n")
        body += f"{number} 0 obj\n{content}\nendobj\n"
    index = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{''.join(offsets)}"
    return f"{body}{index}trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n".encode()


def pubmed_record(number, abstract=None, kind="Journal Article"):
    if abstract is None:
        abstract = (
            '<Abstract><AbstractText Label="AIM">Ice was studied.</AbstractText>'
            f"<AbstractText>It lost 10<sup>6</sup> tonnes in study {number}.</AbstractText></Abstract>"
        )
    return (
        f"<PubmedArticle><MedlineCitation><PMID>{number}</PMID><Article><Journal><JournalIssue><PubDate><Year>2019</Year>"
        "<Month>Mar</Month><Day>04</Day></PubDate></JournalIssue><Title>Journal of Ice</Title></Journal>"
        f"<ArticleTitle>On CO<sub>2</sub> &amp; ice</ArticleTitle>{abstract}"
        f"<PublicationTypeList><PublicationType>{kind}</PublicationType></PublicationTypeList></Article></MedlineCitation>"
        "<PubmedData><ReferenceList><Reference><Citation>Tea is fatal.</Citation></Reference>"
        "</ReferenceList></PubmedData>"
        "</PubmedArticle>"
    )


def pubmed(records):
    prologue = '<?xml version="1.0"?>\n<!DOCTYPE PubmedArticleSet>\n'
    return f"{prologue}<PubmedArticleSet>{''.join(records)}</PubmedArticleSet>".encode()
