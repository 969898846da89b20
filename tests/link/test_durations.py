import pytest

from tests.link.hardware_facts import link

TIMES = {
    "Training took about 36 hours.": [(36, "wall")],
    "Each model was fine-tuned for 90 minutes.": [(1.5, "wall")],
    "Pre-training lasted two and a half days.": [(60, "wall")],
    "A run finishes within half an hour.": [(0.5, "wall")],
    "The model converges in 2 days and 6 hours.": [(54, "wall")],
    "The training time is 3h 30m.": [(3.5, "wall")],
    "Our experiments take 3-4 weeks.": [(672, "wall")],
    "We trained for 20 epochs (~5 hrs).": [(5, "wall")],
    "Training takes 2 hours for the small model and 9 hours for the large one.": [(2, "wall"), (9, "wall")],
    "We used 1.2k GPU hours.": [(1200, "device")],
    "The search cost 3 GPU-days.": [(72, "device")],
    "We spent 2,500 A100-hours.": [(2500, "device")],
    "The simulations consumed 1.5 million core-hours.": [(1500000, "device")],
    "Model | Training time\n\nSmall | 2h 15m\n\nLarge | 11 h\n\nTable 1: Costs.": [
        (2.25, "wall"),
        (11, "wall"),
    ],
    "Model | BLEU | Training time (min)\n\nSmall | 21.3 | 45\n\nTable 1: Costs.": [(0.75, "wall")],
    "The project needed 300 hours of GPU time.": [(300, "device")],
    "Each experiment took 1:30 hours.": [(1.5, "wall")],
    "Training took 2h45.": [(2.75, "wall")],
    "Training took an hour and a half.": [(1.5, "wall")],
    "Training took two days and a half.": [(60, "wall")],
    "Training took 1h30min.": [(1.5, "wall")],
    "It took our method 20 hours to verify the set.": [(20, "wall")],
    "We saw about 6 minutes per epoch.": [(0.1, "wall")],
    "We put the GPU-days at around 30 days.": [(720, "device")],
    "The total number of GPU hours is about 300.": [(300, "device")],
    "The price is $2 per 1 GPU hour.": [],
    "We sample about 200 hours for training.": [],
    "The corpus has 22 hours of train and test data.": [],
    "The training set has a total duration of 600 hours.": [],
    "The encoder was trained on 680k hours with A100s.": [],
    "We train on 960 hours of speech.": [],
    "We trained the model on LibriSpeech (960 hours).": [],
    "The 100-hour subset is used for training.": [],
    "We fine-tune with 10 minutes of labelled audio.": [],
    "Annotators took 15 minutes to evaluate each model.": [],
    "Cells were incubated for 24 h before the experiment.": [],
    "The model predicts mortality within 30 days.": [],
    "Inference takes 0.4 seconds.": [],
    "We train with a batch size of 2 hours on A100 GPUs.": [],
}


@pytest.mark.parametrize(("text", "expected"), TIMES.items())
def test_times(text, expected):
    assert repr([(duration.hours, duration.unit) for duration in link(text)[1]]) == repr(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We trained on 8 A100s for 12 hours.", [(12, 96)]),
        ("We trained on 8 A100s. This took two days.", [(48, 384)]),
        ("We trained on A100 GPUs for 12 hours.", [(12, None)]),
        ("We trained on 2 to 8 A100s for 12 hours.", [(12, None)]),
        ("We trained on 8 A100s for 10-12 hours.", [(12, None)]),
        ("We trained on 8 A100s, and each epoch took 2 hours.", [(None, None)]),
        ("We trained on 8 A100s for 12 hours and then tuned for 3 hours.", [(None, None)]),
        ("We trained on 8 A100s for 12 hours, 300 GPU hours with all the trials.", [(12, 300)]),
        ("We have 8 A100s. The data is noisy. We clean it. Fine-tuning takes 3 hours.", [(3, None)]),
        ("We trained on 8 A100s. The baseline took 2 hours on a CPU.", [(None, None)]),
        ("Training took 40 hours on one V100 and 10 hours on two A100s.", [(40, 40), (10, 20)]),
    ],
)
def test_hours_and_device_hours_of_a_setup(text, expected):
    assert [(setup.hours, setup.device_hours) for setup in link(text)[0]] == expected


def test_a_time_points_to_its_own_setup_and_has_its_role():
    setups, durations = link(
        "Ames et al. (2020) trained for 9 days on 64 V100s. We train on one A40 for 5 hours."
    )
    assert [(duration.role, setups[duration.setup].device) for duration in durations] == [
        ("mentioned", "NVIDIA V100"),
        ("used", "NVIDIA A40"),
    ]


def test_a_time_beside_anothers_hardware_is_theirs():
    _, durations = link("Foonet took 21 days on 2048 A100 GPUs, whereas our training took 3 hours.")
    assert [duration.role for duration in durations] == ["mentioned", "used"]


def test_a_time_with_two_possible_setups_has_none():
    _, (duration,) = link("We used a V100 and an A100. Training took a week.")
    assert duration.setup is None
