"""Small files of our own, in the formats that the public data sets are published in."""

import io
import json
import tarfile
import zipfile

THINGS = "ice", "coral", "snow", "rain", "soil", "wheat", "trout", "moss"


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def hcn(folder, name="dev.json"):
    words, rows = {}, []
    for number, thing in enumerate(THINGS[:4]):
        claim = f"The {thing} is vanishing fast."
        text = f"Good morning to you all. {claim} Dr. Ames of Orrin University led the work."
        ids = [words.setdefault(word, len(words)) for word in text.split()]
        answers = {
            "What is the main claim": claim,
            "Who is the claimer": "Dr. Ames" if number else "no claimer found",
            "What is the topic": thing,
        }
        rows += [
            {"id": str(number), "instruction": f"{asked}?", "output": answer, "claim": claim, "inverted_text": ids}
            for asked, answer in answers.items()
        ]
    (folder / "word2idx.json").write_text(json.dumps(words))
    (folder / name).write_text(json.dumps(rows))
    return folder / name


def newsclaims(folder):
    sentences = {
        "s0": "Garlic cures the virus, Mara Voss said.",
        "s1": "The fair is on Sunday.",
        "s2": "Masks stop it, too.",
        "s3": "Sunlight kills germs.",
    }
    claims = {
        "s0": {"has_claimer": True, "claimer": "Mara Voss", "claimer_in_sentence": True, "claim_object": "Garlic"},
        "s2": {"has_claimer": True, "claimer": "Mara Voss", "claimer_in_sentence": False},
        "s3": {"has_claimer": False, "claim_object": "Sunlight"},
    }
    (folder / "all_sents.json").write_text(json.dumps({"a": sentences}))
    (folder / "dev.json").write_text(json.dumps({"a": claims}))
    return folder / "dev.json"


def polnear(folder):
    files = {
        "train/text/a.txt": "Señor Holt said the vote is off. It rained.",
        "train/attributions/a_1f.ann": "T1\tSource 0 10\tSeñor Holt\nT2\tCue 11 15\tsaid\n",
    }
    with tarfile.open(folder / "polnear.tar.xz", "w:xz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return folder / "polnear.tar.xz"


def climate_fever(folder):
    evidence = {"SUPPORTS": "is shrinking", "REFUTES": "is growing", "NOT_ENOUGH_INFO": "is pretty"}
    rows = [
        {
            "claim": f"The {thing} of site {site} {label[0]} is shrinking.",
            "claim_label": label,
            "evidences": [{"article": thing, "evidence": f"At site {site}, it {says}.", "evidence_label": label}],
        }
        for thing in THINGS
        for site in range(2)
        for label, says in evidence.items()
    ]
    return write_lines(folder / "train.jsonl", rows)


def scifact(folder):
    with zipfile.ZipFile(folder / "scifact.zip", "w") as archive:
        archive.writestr(
            "corpus_train.csv", 'doc_id,title,abstract\n7,T,"[\'We looked.\'\n ""It\'s harmful."" \'The end.\']"\n'
        )
    rows = [
        {"claim": "It is safe.", "evidence": {"7": [{"sentences": [1], "label": "CONTRADICT"}]}, "cited_doc_ids": [7]},
        {"claim": "It is blue.", "evidence": {}, "cited_doc_ids": [7]},
    ]
    return write_lines(folder / "claims_train.jsonl", rows)


def healthver(folder):
    (folder / "healthver_dev.csv").write_text(
        'id,evidence,claim,label\n1,"It helps, a lot.",Zinc helps.,Supports\n2,It does not.,Zinc helps.,Refutes\n'
    )
    return folder / "healthver_dev.csv"


def abstracts(folder):
    rows = [
        {"title": f"On {thing}", "keywords": [thing, "drought"], "text": f"Study {n}: drought harms {thing}."}
        for thing in THINGS
        for n in range(8)
    ]
    return write_lines(folder / "abstracts.jsonl", rows)
