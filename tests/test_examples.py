"""The demonstration, the examples that train and load networks, and the perceptron's benchmark."""

import re
import runpy

import numpy
import pytest
from support import cpu_only, run_script
from support.networks import normal
from support.peers import need
from support.processes import REPOSITORY

import rocarray
from rocarray import nn

EXAMPLES = REPOSITORY / "examples"


def test_the_double_slit_reports_its_device_its_agreement_and_both_times(device):
    output = run_script(EXAMPLES / "double_slit.py", "--rows", 64, device=str(device)).stdout
    assert re.search(rf"^device: +{device} \(.+\)$", output, re.MULTILINE)
    assert len(re.findall(r"^(?:NumPy|rocarray): +\d+\.\d+ s", output, re.MULTILINE)) == 2
    assert float(re.search(r"difference from NumPy is (\S+)", output)[1]) < 1e-6


@pytest.mark.exhaustive
@cpu_only
def test_digits_reaches_97_percent_with_a_progress_bar(device, tmp_path):
    need("sklearn"), need("tqdm")
    result = run_script(EXAMPLES / "digits.py", "--save", tmp_path / "digits")
    assert float(re.search(r"accuracy: +(\S+)% of 450", result.stdout)[1]) >= 97
    assert re.search(r"training: 100%.*loss=", result.stderr) and "1.running_mean" in nn.load(tmp_path / "digits")


def torch_resnet18(weights, x):
    F = need("torch").nn.functional

    def convolve(x, convolution, norm, stride):
        kernel = weights[f"{convolution}.weight"]
        statistics = (weights[f"{norm}.{name}"] for name in ("running_mean", "running_var", "weight", "bias"))
        return F.batch_norm(F.conv2d(x, kernel, None, stride, kernel.shape[-1] // 2), *statistics)

    x = F.max_pool2d(convolve(x, "conv1", "bn1", 2).relu(), 3, 2, 1)
    for block in (f"layer{stage}.{place}" for stage in (1, 2, 3, 4) for place in (0, 1)):
        stride = 2 if f"{block}.downsample.0.weight" in weights else 1
        y = convolve(convolve(x, f"{block}.conv1", f"{block}.bn1", stride).relu(), f"{block}.conv2", f"{block}.bn2", 1)
        x = (y + (x if stride == 1 else convolve(x, f"{block}.downsample.0", f"{block}.downsample.1", 2))).relu()
    return F.linear(x.mean((2, 3)), weights["fc.weight"], weights["fc.bias"])


@pytest.mark.exhaustive
@cpu_only
def test_resnet_gives_torchs_logits_from_the_published_weights(device):
    need("huggingface_hub"), need("PIL")
    example = runpy.run_path(EXAMPLES / "resnet.py")
    path, photo = example["download_weights"](), need("sklearn.datasets.images").__path__[0] + "/china.jpg"
    x = numpy.stack([example["read_picture"](photo), normal(3, 224, 224)])
    wanted = torch_resnet18(need("safetensors.torch").load_file(path), need("torch").tensor(x)).numpy()

    model = example["ResNet18"]().eval()
    model.load_state_dict(nn.load(path))
    with nn.no_grad():
        assert abs(model(rocarray.asarray(x)).get() - wanted).max() < 1e-3
    assert f"china.jpg: ImageNet class {wanted[0].argmax()} (" in run_script(EXAMPLES / "resnet.py", photo).stdout


@pytest.mark.exhaustive
@cpu_only
def test_the_perceptrons_benchmark_reports_a_ratio_and_the_memory(device):
    need("torch")
    output = run_script(REPOSITORY / "benchmarks" / "training_perceptron.py", "--steps", 2, "--rounds", 1).stdout
    assert re.search(r"784-256-256-10 +128( +\d+\.\d+){3}", output) and "growth: 0 bytes" in output
