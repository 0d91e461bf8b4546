from rocarray._core.runtime.device import Device

class Ledger:
    device: Device
    peak: int
    at_peak: dict[tuple[str, int] | None, tuple[int, int]]
    def __init__(self, device: Device) -> None: ...
