"""An error about a missing program speaks of the reader's system, and of no other."""

import platform

import pytest

from tools import advice

LINUX, UBUNTU = ("Linux", "6.8.0-45-generic"), {"ID": "ubuntu", "ID_LIKE": "debian"}
REMEDIES = "apt install bubble", "dnf", "pacman", "virtual machine", "--set-version", "AppArmor"


@pytest.fixture
def pretend(monkeypatch, tmp_path):
    def to_be(system, kernel, distribution, restricted=False):
        monkeypatch.setattr(platform, "system", lambda: system)
        monkeypatch.setattr(platform, "release", lambda: kernel)
        monkeypatch.setattr(platform, "freedesktop_os_release", lambda: distribution)
        monkeypatch.setattr(advice, "APPARMOR_SWITCH", tmp_path / "switch")
        advice.APPARMOR_SWITCH.write_text(f"{restricted:d}\n")

    return to_be


@pytest.mark.parametrize(
    ("system", "installed", "remedies"),
    [
        (("Darwin", "24.1.0", {}), False, ["virtual machine"]),
        (("Linux", "4.4.0-19041-Microsoft", UBUNTU), True, ["--set-version"]),
        (("Linux", "6.6.87.2-microsoft-standard-WSL2", UBUNTU), False, ["apt install bubble"]),
        ((*LINUX, UBUNTU, True), True, ["AppArmor"]),
        ((*LINUX, UBUNTU, False), True, []),
        ((*LINUX, {"ID": "rocky", "ID_LIKE": "rhel centos fedora"}), False, ["dnf"]),
        ((*LINUX, {"ID": "arch"}), False, ["pacman"]),
        ((*LINUX, {"ID": "nixos"}), False, []),
    ],
)
def test_the_sandbox(pretend, system, installed, remedies):
    pretend(*system)
    assert [words for words in REMEDIES if words in advice.for_sandbox(installed)] == remedies


def test_the_browser(pretend):
    pretend("Darwin", "24.1.0", {})
    assert "sudo" not in advice.for_browser()
    pretend(*LINUX, UBUNTU)
    assert advice.for_browser().endswith("sudo apt install chromium")
