"""ResNet-18 from rocarray's modules, with the ImageNet weights of timm/resnet18.a1_in1k from huggingface.co.

It names the likeliest classes of the pictures that it is given. It needs `pip install 'rocarray[examples]'`.
"""

import argparse
from pathlib import Path

import numpy

import rocarray
from rocarray import nn

REPOSITORY = "timm/resnet18.a1_in1k"
# How the pictures were prepared for these weights.
SIZE, CROP = 224, 0.95
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Block(nn.Module):
    """Two convolutions, whose result is added to their input (He et al., 2016)."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride, padding=1, bias=False)
        self.bn1 = nn.BatchNorm2d(outputs)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, padding=1, bias=False)
        self.bn2 = nn.BatchNorm2d(outputs)
        self.downsample: nn.Module = nn.Identity()
        if stride != 1 or inputs != outputs:
            self.downsample = nn.Sequential(nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs))

    def forward(self, x: rocarray.ndarray) -> rocarray.ndarray:
        shortcut = self.downsample(x)
        x = rocarray.relu(self.bn1(self.conv1(x)))
        return rocarray.relu(self.bn2(self.conv2(x)) + shortcut)


class ResNet18(nn.Module):
    """The attributes have the names under which timm and torchvision store the weights."""

    def __init__(self, classes: int = 1000) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(3, 64, 7, stride=2, padding=3, bias=False)
        self.bn1 = nn.BatchNorm2d(64)
        self.maxpool = nn.MaxPool2d(3, stride=2, padding=1)
        self.layer1 = nn.Sequential(Block(64, 64), Block(64, 64))
        self.layer2 = nn.Sequential(Block(64, 128, stride=2), Block(128, 128))
        self.layer3 = nn.Sequential(Block(128, 256, stride=2), Block(256, 256))
        self.layer4 = nn.Sequential(Block(256, 512, stride=2), Block(512, 512))
        self.fc = nn.Linear(512, classes)

    def forward(self, x: rocarray.ndarray) -> rocarray.ndarray:
        x = self.maxpool(rocarray.relu(self.bn1(self.conv1(x))))
        x = self.layer4(self.layer3(self.layer2(self.layer1(x))))
        return self.fc(x.mean((2, 3)))


def download_weights() -> str:
    from huggingface_hub import hf_hub_download

    return hf_hub_download(REPOSITORY, "model.safetensors")


def read_picture(path: Path) -> numpy.ndarray:
    """Return the middle of a picture, standardized, with the shape (3, 224, 224)."""
    from PIL import Image, ImageOps

    with Image.open(path) as file:
        upright = ImageOps.exif_transpose(file).convert("RGB")
    square = ImageOps.fit(upright, (SIZE, SIZE), Image.Resampling.BICUBIC, bleed=(1 - CROP) / 2)
    return ((numpy.asarray(square) / 255 - MEAN) / DEVIATION).astype(numpy.float32).transpose(2, 0, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", nargs="+", type=Path)
    parser.add_argument("--weights", type=Path, help="a safetensors file to use in place of the download")
    options = parser.parse_args()

    model = ResNet18().eval()
    try:
        pictures = numpy.stack([read_picture(path) for path in options.pictures])
        model.load_state_dict(nn.load(options.weights or download_weights()))
    except (OSError, ValueError, RuntimeError) as error:
        raise SystemExit(str(error)) from error
    with nn.no_grad():
        probabilities = nn.functional.softmax(model(rocarray.asarray(pictures)), dim=1).get()
    for path, row in zip(options.pictures, probabilities, strict=True):
        print(f"{path}:", ", ".join(f"ImageNet class {best} ({row[best]:.1%})" for best in row.argsort()[:-4:-1]))


if __name__ == "__main__":
    main()
