"""A tiny synthetic release in FrameNet's directory layout, written by `write_framenet(directory)`."""

from collections import Counter
from itertools import product
from xml.sax.saxutils import escape, quoteattr

UNITS = {
    "Event": [],
    "Motion": ["run.v", "travel.v", "move.v"],
    "Leadership": ["run.v", "boss.n"],
    "Sleep": ["sleep.v", "nap.n"],
    "Waking_up": ["wake up.v"],
    "Undressing": ["take off.v"],
    "Taking": ["take.v"],
    "Businesses": ["shop.n", "company.n", "assembly line.n"],
    "People": ["child.n", "woman.n"],
    "Color": ["color.n", "blue-green.a"],
    "Compliance": ["abide (by).v"],
}
RELATIONS = {
    "Inheritance": [("Event", "Motion"), ("Event", "Taking"), ("Taking", "Undressing")],
    "Precedes": [("Sleep", "Waking_up")],
    "See_also": [("Leadership", "Businesses")],
}
# Each word is TEXT/POS_TAG, and a target appends /UNIT/FRAME. "+" joins the words of one target.
SUBJECTS = ["She/PP", "They/PP", "Zoë/NP", "The/DT woman/NN/woman.n/People", "The/DT boss/NN/boss.n/Leadership"]
PREDICATES = [
    "ran/VVD/run.v/Motion to/TO the/DT hill/NN",
    "ran/VVD/run.v/Motion to/TO a/DT gate/NN",
    "ran/VVD/run.v/Leadership the/DT shop/NN/shop.n/Businesses",
    "ran/VVD/run.v/Leadership a/DT company/NN/company.n/Businesses",
    "slept/VVD/sleep.v/Sleep &/CC snored/VVD",
    "woke+up/VVD/wake+up.v/Waking_up",
    "took+off/VVD/take+off.v/Undressing the/DT hat/NN",
    "took+it+off/VVD/take+off.v/Undressing",
    "took/VVD/take.v/Taking the/DT hat/NN",
    "took/VVD/take.v/Taking ages/NNS",
    "had/VHD a/DT nap/NN/nap.n/Sleep",
]
SENTENCES = [f"{subject} {predicate} ./SENT" for subject, predicate in product(SUBJECTS, PREDICATES)]


def format_document(root_element, lines):
    header = f'<?xml version="1.0" encoding="UTF-8"?>\n<{root_element} xmlns="http://framenet.icsi.berkeley.edu">'
    return "\n".join([header, *lines, f"</{root_element}>\n"])


def parse_words(sentence):
    """Returns [text, pos_tag] or [text, pos_tag, unit, frame] for each word of an item of SENTENCES."""
    return [[field.replace("+", " ") for field in word.split("/")] for word in sentence.split()]


def format_sentence(sentence):
    text, pos_labels, targets = "", "", ""
    for word, pos_tag, *target in parse_words(sentence):
        span = f'end="{len(text) + len(word) - 1}" start="{len(text)}"'
        text += word + " "
        pos_labels += f'<label {span} name="{pos_tag}"/>'
        if target:
            targets += f'<annotationSet luName="{target[0]}" frameName="{target[1]}"><layer name="Target">'
            targets += f'<label {span} name="Target"/></layer></annotationSet>'
    pos_layer = f'<annotationSet><layer name="PENN">{pos_labels}</layer></annotationSet>'
    return f"<sentence><text>{escape(text.strip())}</text>{pos_layer}{targets}</sentence>"


def format_relation(name, frame_pairs):
    """Returns the element of the frame relation `name`, whose edges are the (parent, child) `frame_pairs`."""
    edges = "".join(
        f'<frameRelation superFrameName="{parent}" subFrameName="{child}"/>' for parent, child in frame_pairs
    )
    return f'<frameRelationType name="{name}" superFrameName="Parent" subFrameName="Child">{edges}</frameRelationType>'


def write_framenet(directory, sentences=SENTENCES):
    """Writes the release, with `sentences` as its full-text annotation, and returns `directory`."""
    counts = Counter(tuple(word[2:]) for sentence in sentences for word in parse_words(sentence))
    units = [(unit, frame) for frame, names in UNITS.items() for unit in names]
    files = {
        "frameIndex.xml": ("frameIndex", [f'<frame ID="{2 * i}" name="{name}"/>' for i, name in enumerate(UNITS)]),
        "frRelation.xml": ("frameRelations", [format_relation(*relation) for relation in RELATIONS.items()]),
        "luIndex.xml": (
            "luIndex",
            [
                f'<lu ID="{i}" name={quoteattr(unit)} frameName="{frame}" numAnnotInstances="{counts[unit, frame]}"/>'
                for i, (unit, frame) in enumerate(units)
            ],
        ),
        "fulltext/Invented__one.xml": ("fullTextAnnotation", map(format_sentence, sentences)),
    }
    (directory / "fulltext").mkdir(parents=True)
    for name, (root_element, lines) in files.items():
        (directory / name).write_text(format_document(root_element, lines), encoding="utf-8")
    return directory
