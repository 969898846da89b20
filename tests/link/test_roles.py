import pytest

from kgbuild.link.roles import role_of, stance_of
from kgbuild.records import Document


def located(marked, section="Method"):
    """A one-sentence paper, and the span of the name between the asterisks."""
    before, name, after = marked.split("*")
    text = before + name + after
    return Document(text, ((0, len(text)),), sections=((0, section),)), (len(before), len(before + name))


USED = [
    "We implement the decoder in *JAX*.",
    "Reads were aligned with *STAR* (Dobin et al., 2013).",
    "We use libraries such as *NumPy* and SciPy.",
    "Following prior work, we tokenize with *Moses*.",
    "We do not use dropout and train with *Fairseq*.",
    "Instead of a custom loop, we rely on *Accelerate*.",
    "Although TensorFlow would also do, our code uses *PyTorch*.",
    "We could only train for a day on *Colab*.",
    "We trained without dropout or BPE, using *Marian*.",
    "Like most studies, we compute scores with *SacreBLEU*.",
    "*Stanza* is a parser that we use for all languages.",
    "No images were excluded, and all were registered using *ANTs*.",
    "We follow Ames et al. (2019), who use *Moses*.",
    "We use Ames et al.'s (2019) *PyTorch* code.",
    "Unlike Ames et al. (2019), who used DyNet, we use *JAX*.",
    "We ported the model from Caffe to *PyTorch*.",
    "We replace NLTK with *spaCy*.",
    "We use *PyTorch* and leave other back ends to future work.",
]
MENTIONED = [
    "We did not use *DeepSpeed*.",
    "We wrote our own loop instead of using *PyTorch Lightning*.",
    "We use JAX rather than *TensorFlow*.",
    "Our method could be ported to *MXNet*.",
    "We plan to release a *Keras* version.",
    "We are planning to release a *Keras* version.",
    "Ames et al. (2019) implemented their parser in *DyNet*.",
    "Previous studies relied on *Theano*, but we do not.",
    "They used *AWS* for crawling.",
    "Toolkits such as *Kaldi* need much set-up.",
    "*Gensim* (Rehurek and Sojka, 2010) is a library for topic models.",
    "We note that this is also possible in other packages, such as *NumPy*.",
    "Popular simulators include *Gazebo*.",
    "Inspired by the search tool *BLAST*, we extend seeds greedily.",
    "A. Ames and B. Bose, “Aligning speech with *Kaldi*,” 2017.",
    "*CUDA* was not available on the robot.",
    "Unlike Ames et al. (2019), who used *DyNet*, we use JAX.",
    "Ames et al. [12], who tokenize with *Moses*, report higher scores.",
    "Ames et al. (2019) applied *spaCy* to the abstracts.",
    "Ames and Bose (2019) rely on *Kaldi*.",
    "Ames et al.'s (2019) tagger was written in *Theano*.",
    "We ported the model from *Caffe* to PyTorch.",
    "We replace *NLTK* with spaCy.",
    "We reimplemented the original *TensorFlow* code in PyTorch.",
    "We leave a *JAX* implementation to future work.",
]


@pytest.mark.parametrize("marked", USED)
def test_used(marked):
    assert role_of(*located(marked)) == "used"


@pytest.mark.parametrize("marked", MENTIONED)
def test_mentioned(marked):
    assert role_of(*located(marked)) == "mentioned"


@pytest.mark.parametrize(
    ("marked", "section", "role"),
    [
        ("The parser was built with *DyNet* (Ames, 2019).", "3 Method", "used"),
        ("The parser was built with *DyNet* (Ames, 2019).", "2 Related Work", "mentioned"),
        ("The parser was built with *DyNet* (Ames, 2019).", "1 Introduction", "mentioned"),
        ("We build on *DyNet* (Ames, 2019).", "2 Related Work", "used"),
        ("All experiments were run on *Colab*.", "2 Related Work", "used"),
    ],
)
def test_the_section_counts(marked, section, role):
    assert role_of(*located(marked, section)) == role


def test_a_name_with_no_word_for_or_against_is_unclear_and_counts_as_used():
    place = located("Framework: *PyTorch* 2.1")
    assert (stance_of(*place), role_of(*place)) == ("unclear", "used")
