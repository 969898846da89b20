import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.link.hardware.setups import link_hardware
from kgbuild.records import DEVICE, Document, Mention
from tests.link.hardware_facts import devices, link, summary, used

COUNTS = {
    "We used a node with 8 A100 GPUs, of which only 2 were used for each run.": "2×A100",
    "We trained on a server with 8 A100 GPUs (only one is used at a time).": "1×A100",
    "We used four of the server's eight V100 GPUs.": "4×V100",
    "We train the small model on 32 H100 GPUs and the large one on 256.": "32×H100; 256×H100",
    "We trained on 2 (two) Nvidia V100 GPUs.": "2×V100",
    "We trained on 16 AWS Trainium chips.": "16×Amazon Trainium",
    "Each run occupied 4xV100-32G.": "4×V100:32",
    "The sweep ran on 2 × NVIDIA RTX A5000 (24 GB).": "2×RTX A5000:24",
    "We trained with 8*A800-80G.": "8×A800:80",
    "We trained on a QuadroRTX8000 GPU.": "1×RTX 8000",
    "We trained on two NvidiaTeslaP100 GPUs.": "2×P100",
    "We trained with 8A100 GPUs.": "8×A100",
    "We trained on an 8×H100 node.": "8×H100",
    "Our hardware is NVIDIA A100 80GB × 4.": "4×A100:80",
    "We trained on A100 GPUs (×8).": "8×A100",
    "We trained on NVIDIA V100 GPUs (4x).": "4×V100",
    "We trained on NVIDIA A100 (2 x 40GB).": "2×A100:40",
    "We trained on twenty-four V100s.": "24×V100",
    "We trained on eight (8) NVIDIA H200 GPUs.": "8×H200",
    "We trained on 1,024 H100 GPUs.": "1024×H100",
    "We trained on a pair of RTX 4090s.": "2×RTX 4090",
    "We trained on a workstation with dual RTX 3090 cards.": "2×RTX 3090",
    "We trained on 4 3090s.": "4×RTX 3090",
    "We trained on a single 4090.": "1×RTX 4090",
    "We trained on two of the eight A100s in our server.": "2×A100",
    "We trained on up to 16 L40S GPUs.": "16×L40S",
    "We trained on 2–8 A6000s.": "8×RTX A6000",
    "We trained on 1, 2 or 4 P100 GPUs.": "4×P100",
    "We trained on 8 GPUs (NVIDIA V100, 32GB).": "8×V100:32",
    "We trained on 4 GPUs of type Tesla K80.": "4×K80",
    "We trained on 4 dedicated consumer-grade RTX 3080 cards.": "4×RTX 3080",
    "We trained on the NVIDIA Titan V GPU.": "1×Titan V",
    "We trained on Tesla P100 GPU.": "P100",
    "We trained on an A100 cluster.": "A100",
    "We trained on a 16-GPU V100 cluster.": "16×V100",
    "We used 8 and 32 V100 GPUs for the base and large models, respectively.": "8×V100; 32×V100",
    "We used 4 V100 or A100 GPUs.": "4×V100; 4×A100",
    "We used 2 A40s, 4 A30s and an L4 GPU.": "2×A40; 4×A30; 1×L4",
    "With a batch size of 16 and 4 A100 GPUs, training took a day.": "4×A100",
    "We used V100 and A100 cards, with 2 and 4 GPUs respectively.": "2×V100; 4×A100",
    "We used 3 GPUs: two RTX 3090s and one A40.": "2×RTX 3090; 1×A40",
    "Each job had 2 GPUs (either V100 or A100).": "2×V100; 2×A100",
    "We trained on A100 cards, and the number of GPUs is 8.": "8×A100",
    "We trained on one hundred and twenty-eight V100 GPUs.": "128×V100",
    "We trained on an NVIDIA (Santa Clara, CA) RTX 3090 card.": "1×RTX 3090",
    "We trained on Quadro RTX 6000 and 8000 GPUs.": "RTX 6000; RTX 8000",
    "We trained on 4 GPUs of 2080ti and on 2 GPUs of V100.": "4×RTX 2080 Ti; 2×V100",
    "We trained on one RTX 3090 in an 8-GPU server.": "1×RTX 3090",
    "Our GPU is the GeForce RTX 3090, four cards.": "4×RTX 3090",
    "We trained on 4 NVIDIA TI-TAN Xp GPUs.": "4×Titan Xp",
    "We trained on a single T4 GPU instance.": "1×T4",
    "We report in Table 3 A100 timings for our model.": "A100",
    "We ran GPT-2 on Ubuntu 20 V100 servers.": "V100",
    "We bought a 2017 Titan Xp card for our experiments.": "Titan Xp",
    "Our project consumed 5,000 V100 GPU-hours.": "V100",
    "Our model is 3x faster on an A100.": "1×A100",
    "We used Tesla V100 GPUs (n = 4).": "4×V100",
    "We used NVIDIA A100 GPUs, eight in total.": "8×A100",
    "We ran on A40 GPUs (two per job).": "2×A40",
    "We trained on half a dozen A40s.": "6×A40",
    "We pre-trained on 16K H100 GPUs.": "16000×H100",
    "We pre-trained on 2 048 H800 GPUs.": "2048×H800",
    "We trained on both of our RTX 3090s.": "2×RTX 3090",
    "We trained on a 4-way V100 server.": "4×V100",
    "We trained on a quad-A6000 workstation.": "4×RTX A6000",
    "We trained on 4 water-cooled H100 GPUs.": "4×H100",
    "We trained on [[4]] spare {{H100 GPUs}}.": "4×H100",
    "We used a single T4.": "1×T4",
    "We had one L4 and two T4s.": "1×L4; 2×T4",
    "We trained on a couple of V100s.": "V100",
    "Our server has eight A100 GPUs, of which we used one.": "1×A100",
    "The node has four V100 GPUs, but we only used two of them.": "2×V100",
    "We used NVIDIA L40S GPUs. Each run used four of them.": "4×L40S",
    "We trained on 8 A100 GPUs. Of the five corpora, we use two of them.": "8×A100",
    "We trained on 4 A100 GPUs for the base model and 16 for the large one.": "4×A100; 16×A100",
    "We trained on 4 A100 GPUs for 10 epochs on CIFAR and 20 for ImageNet.": "4×A100",
    "The teacher and the student were trained on eight and two V100 GPUs.": "8×V100; 2×V100",
    "Each run had a single GPU: an RTX 3090 for the probes and A100 for the rest.": "1×RTX 3090; 1×A100",
    "It kept up in our Study 3 (RTX 4060).": "RTX 4060",
    "We timed it on a server with E5-2690 Intel Xeon CPUs.": "Intel Xeon",
}
NODES = {
    "We used 5 servers, two with 8 V100 GPUs and three with 8 A100 GPUs.": "16×V100; 24×A100",
    "We used 2 machines, one with 4 V100 GPUs and the other with 8 A100 GPUs.": "4×V100; 8×A100",
    "We used A100 GPUs, eight per node, on 4 nodes.": "32×A100",
    "We used 64 A100 GPUs (8 per node).": "64×A100",
    "We trained on 4 nodes of 8 A100s.": "32×A100",
    "We trained on two servers, each equipped with four RTX 3090 GPUs.": "8×RTX 3090",
    "We trained on 16 nodes (8 H100 GPUs per node).": "128×H100",
    "We used 8 A100 GPUs per node on 12 nodes.": "96×A100",
    "We trained on 4 nodes with 8 GPUs each.": "32×GPU",
    "We trained on 3 machines with 16 V100 GPUs each.": "48×V100",
    "We trained on 4 nodes × 8 H800 GPUs.": "32×H800",
    "We trained on 4×8 A100 GPUs.": "32×A100",
    "We trained on two 8×A100 nodes.": "16×A100",
    "We trained on a 4-node cluster with 4 V100 GPUs per node.": "16×V100",
    "We trained on 8 nodes. Each node has four AMD MI250X GPUs.": "32×AMD MI250X",
    "Each node has 8 A100 80GB GPUs. We trained on 6 nodes.": "48×A100:80",
    "We trained on 8 nodes with 64 A100 GPUs.": "64×A100",
    "We trained on 2 nodes with a total of 8 V100 GPUs.": "8×V100",
    "We trained on 64 V100 GPUs across 8 machines.": "64×V100",
    "We trained on 2 nodes with 8 H100s each (16 GPUs in total).": "16×H100",
    "We trained with 8 A100s per node, for a total of 256 GPUs.": "256×A100",
    "We had two servers. Each of the models was trained on 4 V100 GPUs.": "4×V100",
    "We trained on 4 A100 nodes.": "A100",
    "We trained on 4 A100 nodes with 8 GPUs each.": "32×A100",
    "We trained on a DGX A100.": "A100",
    "We trained on 2 DGX-1 servers, each with 8 Tesla V100 GPUs.": "16×V100",
    "We trained on 10 DGX H100 systems (80 GPUs).": "80×H100",
    "We trained on two AWS p4d.24xlarge instances, each with 8 A100 40GB GPUs.": "16×A100:40",
    "We trained on a 64 core machine with 2 A40 GPUs.": "2×A40",
    "The graph has 500 nodes and we trained on 2 V100 GPUs.": "2×V100",
    "For graphs with 500 nodes, we trained with 2 V100 GPUs.": "2×V100",
    "We used 4 H100 GPUs on each of 16 nodes.": "64×H100",
    "We trained on 16 8xA100 nodes.": "128×A100",
    "We trained on 12 servers, each of which holds 8 A800 GPUs.": "96×A800",
    "We trained on 16 A100 GPUs, with 4 GPUs per node.": "16×A100",
    "We used an 8-GPU DGX A100.": "8×A100",
    "Our cluster has 100 nodes, each with 4 A100 GPUs. We trained on two nodes.": "8×A100",
    "We pre-trained on 8 nodes, each with 4 A100 GPUs. We tuned on one node.": "32×A100",
}
MEMORY = {
    "We used A100 and A800 GPUs, both with 80GB of memory.": "A100:80; A800:80",
    "We used either A100 or A800 GPUs (80GB in both cases).": "A100:80; A800:80",
    "We used 4 V100 GPUs, each with 32 GB of memory.": "4×V100:32",
    "We used an RTX A6000 with 48GB RAM.": "1×RTX A6000:48",
    "We used an RTX 3090 with 128GB RAM.": "1×RTX 3090",
    "We used a V100 GPU and 32 GB of RAM.": "1×V100",
    "We used one RTX 2080 Ti, 64GB memory and an SSD.": "1×RTX 2080 Ti",
    "We used an RTX 4090 (24GB VRAM) and 64GB of DDR5 RAM.": "1×RTX 4090:24",
    "We used 8 V100 GPUs with 256 GB of GPU memory.": "8×V100",
    "We used 2 A100 GPUs with 80GB of memory in total.": "2×A100",
    "We used one A100-SXM4-80GB.": "1×A100:80",
    "We used one A100 PCIe 40 GiB card.": "1×A100:40",
    "We used a 16-GB Tesla T4.": "1×T4:16",
    "We used an A100 GPU with a memory capacity of 80 gigabytes.": "1×A100:80",
    "We used one 80GB A100 or H100.": "1×A100:80; 1×H100:80",
    "We used an RTX 2080 GPU with 11GB of memory.": "1×RTX 2080:11",
    "We used two RTX 2080 Ti GPUs with 22GB of memory.": "2×RTX 2080 Ti",
    "We used V100 GPUs (16GB or 32GB).": "V100:16; V100:32",
    "We used V100 and A100 GPUs with 32GB and 80GB of memory, respectively.": "V100:32; A100:80",
    "We trained on 8 A100 GPUs for three days, each having 40GB of HBM2.": "8×A100:40",
    "We trained on two A100s. The GPU memory is 80GB.": "2×A100:80",
    "We trained on two A100s. The corpus holds 40GB of text.": "2×A100",
    "We trained on two A100s. Peak usage was 38GB of GPU memory.": "2×A100",
    "We trained on an A100 with a 40GB corpus.": "1×A100",
    "We trained on {{A100 GPUs}} from our cluster, the <<80GB>> variant.": "A100:80",
    "We trained on a single GPU with 24GB of memory.": "1×GPU:24",
    "We used an Intel Xeon Gold 6248 CPU with 64GB of memory.": "1×Intel Xeon Gold 6248",
    "We used one V100 with 32510MiB of memory.": "1×V100:32",
    "We used a Tesla T4 (15,360 MB).": "1×T4:15",
    "We used an A100 and a V100 with 80 GB and 32 GB of memory, respectively.": "1×A100:80; 1×V100:32",
    "We used an instance with 4 vCPUs, one V100 GPU, and <<16 GB>> of memory.": "1×V100",
    "We trained on the 80GB version of the A100.": "A100:80",
    "We trained on two V100s. These were the 32 GB version.": "2×V100:32",
    "We trained on 4 A100 GPUs. All of them have 40GB memory.": "4×A100:40",
    "We trained on one A100. It has 80 GB of memory.": "1×A100:80",
    "We trained on a server with one V100. It has 32 GB of RAM.": "1×V100",
    "We trained on two A100s. Memory per GPU was 40 GB.": "2×A100:40",
    "We used eight V100s. Each of these accelerators is fitted with 32GB of HBM2.": "8×V100:32",
}
TPUS_AND_CPUS = {
    "We trained on a TPUv4-128.": "128×Google TPU v4",
    "We trained on a v2-8 Cloud TPU.": "8×Google TPU v2",
    "We trained on four TPU v3-8 machines.": "32×Google TPU v3",
    "We trained on 256 TPU v5e chips.": "256×Google TPU v5e",
    "We trained on TPU v4 with a 4x4x4 topology.": "64×Google TPU v4",
    "We trained on a TPU v4 Pod slice with 64 chips.": "64×Google TPU v4",
    "We trained on a TPU v2 with 8 cores.": "8×Google TPU v2",
    "We trained on 2 Cloud TPUs (8 TPU chips in total).": "8×Google TPU",
    "We trained on TPU v3. The large model used 64 TPUs.": "64×Google TPU v3",
    "We ran all experiments on TPUs.": "Google TPU",
    "We ran on two Intel(R) Xeon(R) CPU E5-2680 v4 processors.": "2×Intel Xeon E5-2680 v4",
    "We ran on 48 AMD EPYC 7763 cores and 4 A100s.": "AMD EPYC 7763; 4×A100",
    "We ran on a 16-core Ryzen 9 5950X.": "1×AMD Ryzen 9 5950X",
    "We ran on 64 Ascend 910B NPUs.": "64×Huawei Ascend 910B",
    "We ran it on a MacBook with an M2 Pro chip.": "1×Apple M2 Pro",
}
REPEATS = {
    "We trained on 8 A100 80GB GPUs. Later runs also used the A100s.": "8×A100:80",
    "We used A100-40GB GPUs. The main model was trained on 8 A100s.": "8×A100:40",
    "We trained on 8 A100 80GB GPUs. We evaluated on one A100.": "8×A100:80; 1×A100",
    "We trained on 4 V100s. We timed the V100 GPU under load.": "4×V100",
    "We trained on 4 V100s. The power draw of a V100 GPU is 300 W.": "4×V100",
    "All runs used RTX 3090 cards. We train on 4 GPUs and tune on one GPU.": "4×RTX 3090; 1×RTX 3090",
    "We used V100 and A100 cards. We trained on 4 GPUs.": "V100; A100; 4×GPU",
    "We trained on 8 H100s. The baseline was also trained on a GPU.": "8×H100",
    "We use 8 GPUs for training. Each is an NVIDIA V100 with 32 GB.": "8×V100:32",
    "We tested on a T4 GPU. We trained on A100 cards, using 8 GPUs or else 4 GPUs.": "1×T4; 8×A100; 4×A100",
}
UNNAMED = {
    "All models were trained on a single GPU.": "1×GPU",
    "We ran our experiments on GPUs.": "GPU",
    "The search took 120 GPU hours.": "GPU",
    "We use a batch size of 32 per GPU.": "GPU",
    "Large models need many GPUs, and GPU memory is scarce.": "",
    "Our method runs without a GPU.": "",
    "We compare three GPU types in the survey.": "",
    "A GPU was used to speed up training.": "1×GPU",
}
NO_DEVICES = [
    "By inequality {{A10}} and assumption {{A2}}, the training loss of our model is bounded.",
    "Serum {{T4}} was measured in 40 patients with a {{T4}} tumour.",
    "The prostate {{V100}} exceeded 95% in all plans.",
    "We computed plans with a {{V100}} of 95%.",
    "In this experiment the {{P100}} latency was longer.",
    "The GPU detector was trained on attacks A09, {{A10}}, A11 and A12.",
    "Apolipoprotein {{B100}} rose, and cells were stained for gp100.",
    "Participants used a Huawei P40 or a Galaxy A10 to run our app.",
    "We trained on a 100 hour subset and ran 2080 trials.",
    "We printed the shell in TPU and flew it over Titan.",
    "We trained with {{Google Colab}} on a {{g5.48xlarge instance}} and a {{Dell R740}} server.",
    "We compare with two {{Wav2Vec2}} models on {{CIFAR100}}, and with {{ColBERT-v2}} GPU latency.",
    "Each node has 8 {{NVIDIA Mellanox 400 Gbps}} adapters and an {{Intel RealSense D435}} camera.",
    "We used {{NVIDIA Apex}} with {{NVIDIA driver 440.64}}.",
    "We report the M2 score of our model, and use L2 regularisation in training.",
    "We ran the experiment on the {{A10}} highway.",
    "Distances were computed using the {{K80}} model.",
    "We trained our model on the {{M40}} and {{M60}} subsets.",
    "We trained the model on 40 {{T4}} lesions.",
]
OTHERS = {
    "Unlike Ames et al. (2020), who used 64 V100 GPUs, we use one RTX 3090.": "1×RTX 3090",
    "We follow Ames et al. (2020), who use 8 A100 GPUs, but train on 2 T4 GPUs.": "2×T4",
    "Lee et al. (2021) trained their model on 256 TPU v3 chips, whereas we use 4 A40 GPUs.": "4×A40",
    "Unlike prior work that needs 64 A100 GPUs, we train on a single RTX 3090.": "1×RTX 3090",
    "We train on 2 V100s, far fewer than the 128 A100 GPUs used by Chen et al. (2023).": "2×V100",
    "We had no access to H100 GPUs, so we used two RTX 4090s.": "2×RTX 4090",
    "Training from scratch would take 512 A100s. We used one A10G.": "1×A10G",
    "In future work we plan to scale to 64 H100 GPUs.": "",
    "Table [3] shows the training time on one A100 GPU.": "1×A100",
    "We chose the largest batch size that can fit on a V100 GPU.": "1×V100",
    "The Foonet paper mentions only that 100 V100 GPUs were used.": "",
    "The original paper used 8 P100 GPUs.": "",
    "Following Kim et al. (2020), we train on 8 V100 GPUs.": "8×V100",
    "We cut the batch so that the model would fit on one RTX 2080 Ti.": "1×RTX 2080 Ti",
    "We would like to thank NVIDIA for the Titan Xp GPU used in this work.": "1×Titan Xp",
    "The model of Park et al. (2022) was retrained by us on two A100 GPUs.": "2×A100",
    "Llama was pre-trained on 2,048 A100 GPUs (Touvron et al., 2023). We tune it on one H100.": "1×H100",
    "GPT-3 reportedly required 10,000 V100 GPUs. Our model needs two A40s.": "2×A40",
    "Foonet was trained on 1024 V100 GPUs. We use four T4s.": "4×T4",
    "We introduce Foonet. Foonet was trained on 1024 V100 GPUs.": "1024×V100",
    "Foonet was trained on 4 V100 GPUs. We timed it on one A40.": "4×V100; 1×A40",
    "Foonet was trained on 4 V100 GPUs. In contrast, we use one A40.": "1×A40",
    "Baselines were trained on 64 A100 GPUs.": "64×A100",
    "Pre-training used 512 A100 GPUs.": "512×A100",
    "While Foonet used 8 TPU v4 chips, we trained on one A100.": "1×A100",
    "Foonet was trained on thousands of V100 GPUs.": "",
    "Training Foonet required 384 A100 GPUs for months.": "",
    "The competing method needs eight A100s, whereas ours runs on one RTX 3090.": "1×RTX 3090",
    "Prior systems relied on 64 TPU v3 cores.": "",
    "The encoder was pre-trained on 16 V100 GPUs by Ames et al.": "",
    "The encoder was trained on 16 V100 GPUs with a loss by Ames et al.": "16×V100",
    "In [7], the network was trained on four Titan X GPUs.": "",
    "According to its model card, the checkpoint was trained on 8 A100s.": "",
    "Others have used 8 V100 GPUs for this task.": "",
    "Zhang and Li (2022) needed 16 A100s.": "",
}
NOT_RUN_ON = [
    "Ames et al. (2020) achieve this with 128 A100 GPUs.",
    "According to the Heron 2 report, training used 2000 A100 GPUs.",
    "Training Heron is estimated to need 1024 A100 GPUs.",
    "With 64 H100s, training would finish in a day.",
    "A single RTX 3090 should be enough to reproduce our results.",
    "Had we used an H100, training would have been faster.",
    "We expect similar results on an H100 GPU.",
    "We will repeat the study on A100 GPUs.",
    "We leave experiments on H100 GPUs to future work.",
    "We estimate that full training needs 512 A100s.",
    "H100 GPUs were too expensive for us.",
    "We did not train on TPUs.",
    "Our model does not fit on a 16 GB V100.",
    "We were unable to run the model on a Tesla T4.",
    "The NVIDIA A100 has a peak throughput of 312 TFLOPS.",
    "Our method is designed for devices like the Jetson Nano.",
    "The model is small enough to be served from one T4 GPU.",
    "Users with an RTX 3060 can run the demo.",
    "It is common to train such models on 64 A100s.",
]
MADE_UP = {
    "We trained on four {{Zorblax Q9}} accelerators.": "4×Zorblax Q9",
    "We trained on 2 {{NVIDIA Tesla Z900 GPUs}} with 64GB of memory.": "2×Z900:64",
    "We trained on eight {{Quantix}} QX-7 96GB GPUs.": "8×Quantix QX-7:96",
    "We trained on a {{GeForce RTX7090ti}}.": "1×RTX 7090 Ti",
    "We trained on four {{Vexa M300s}} for a day.": "4×Vexa M300",
    "We trained on 2 {{Hyperion X9}} GPUs.": "2×Hyperion X9",
    "We trained on one RTX 2070 Ti.": "1×RTX 2070 Ti",
}


@pytest.mark.parametrize(
    ("text", "expected"),
    (COUNTS | NODES | MEMORY | TPUS_AND_CPUS | REPEATS | UNNAMED | OTHERS | MADE_UP).items(),
)
def test_setups(text, expected):
    assert used(text) == expected


@pytest.mark.parametrize("text", NO_DEVICES)
def test_lookalikes_are_not_even_mentioned(text):
    assert link(text)[0] == ()


@pytest.mark.parametrize("text", NOT_RUN_ON)
def test_a_device_that_nobody_ran_on_is_only_mentioned(text):
    assert [setup.role for setup in link(text)[0]] == ["mentioned"]


def test_other_peoples_hardware_is_kept_as_mentioned():
    setups, _ = link("Lee et al. (2021) trained on 512 V100 GPUs. We use two V100 GPUs.")
    assert (summary(setups, "mentioned"), summary(setups)) == (["512×V100"], ["2×V100"])


def test_a_cost_in_the_introduction_is_another_models():
    text = "Foonet is accurate, but requires two weeks on 8 V100 GPUs."
    assert (used(text, "1 Introduction"), used(text, "4 Experiments")) == ("", "8×V100")


def test_a_device_in_a_table_is_the_authors_unless_the_caption_cites_others():
    table = "Model | GPU | Energy\n\nAlpha | P100 | 12\n\nBeta | P100 | 30\n\nTable 2: Energy use{}."
    assert used(table.format("")) == "P100"
    assert used(table.format(", from Ames et al. (2020) and Bose et al. (2021)")) == ""


def test_range_and_slice_fields():
    (ranged, sliced), _ = link("We trained on 2 to 8 A100 GPUs and on a TPU v3-32.")
    assert (ranged.count_min, ranged.count, ranged.count_unit) == (2, 8, "device")
    assert (sliced.count, sliced.count_unit, sliced.memory_gb) == (32, "core", None)


def test_memory_is_stated_or_the_only_size_or_unknown():
    setups, _ = link("We used a 46GB L40, an RTX 3090 and an A100.")
    sizes = [(setup.memory_gb, setup.memory_source, setup.nominal_memory_gb) for setup in setups]
    assert repr(sizes) == "[(46, 'stated', 48), (24, 'catalogue', 24), (None, None, None)]"


def test_found_by_and_catalogued():
    setups, _ = link("We used an {{A100}}, an NVIDIA V100 and a {{Zorblax Q9 GPU}}.")
    assert [(setup.device_id, setup.found_by, setup.catalogued) for setup in setups] == [
        ("nvidia-a100", "model", True),
        ("nvidia-v100", "catalogue", True),
        ("zorblax-q9", "model", False),
    ]


@pytest.mark.parametrize(
    ("text", "purposes"),
    [
        ("We fine-tuned on 4 A100s and ran inference on one T4 GPU.", ["training", "inference"]),
        ("We use 8 V100s for pre-training and an RTX 3090 for decoding.", ["training", "inference"]),
        ("Training and inference ran on one A40.", [None]),
        ("All training, inference, and final evaluations ran on one A40.", [None]),
        ("We ran a pre-trained encoder on one A40.", [None]),
        ("All experiments ran on one A40. Latency was measured on one A40.", [None]),
    ],
)
def test_purposes(text, purposes):
    assert [setup.purpose for setup in link(text)[0]] == purposes


def test_evidence_marks_the_words_and_puts_the_fullest_sentence_first():
    (setup,), _ = link(
        "We like the V100 GPUs. We trained on four Tesla V100 GPUs. Each card has 16 GB of memory."
    )
    first, second = setup.evidence
    assert [first.text[start:end] for start, end in first.marks] == ["four", "Tesla V100", "16 GB"]
    assert second.text == "We like the V100 GPUs."


def test_a_sentence_that_states_the_use_is_the_first_evidence():
    (setup,), _ = link("Speeds are for V100 GPUs. We trained on V100 GPUs.")
    assert setup.evidence[0].text == "We trained on V100 GPUs."


def test_a_name_split_by_a_page_break_is_on_the_page_of_its_model_number():
    text = "We trained on an NVIDIA A100."
    document = Document(text, ((0, len(text)),), pages=((0, 4), (text.index("A100"), 5)))
    assert link_hardware(document, [], devices())[0][0].evidence[0].page == 5


WORDS = (
    "We trained on 8 4 0 two a single the each per node nodes × x with of and or / ( ) , . - "
    "A100 V100s T4 TPU v3-8 GPU GPUs DGX Xeon 40GB 0GB 80 GB RAM total hours days 1.5 "
    "respectively Zorblax Q9 İ between Time (h)"
)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(
    st.lists(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=14), min_size=1, max_size=3),
    st.data(),
)
def test_any_jumble_gives_sound_facts(sentences, data):
    lines = [" ".join(words) for words in sentences]
    text = "\n".join(lines)
    starts = [sum(len(line) + 1 for line in lines[:index]) for index in range(len(lines))]
    spans = tuple((start, start + len(line)) for start, line in zip(starts, lines, strict=True))
    mention = Mention(*data.draw(st.sampled_from(spans)), DEVICE, {DEVICE: 0.9})
    setups, durations = link_hardware(Document(text, spans), [mention], devices())
    for setup in setups:
        assert setup.count is None or 1 <= setup.count_min <= setup.count
        assert setup.memory_gb is None or setup.memory_gb > 0
    for fact in (*setups, *durations):
        assert fact.evidence
        for evidence in fact.evidence:
            assert evidence.text in text
            assert all(0 <= start < end <= len(evidence.text) for start, end in evidence.marks)
    assert all(duration.setup is None or duration.setup < len(setups) for duration in durations)
