"""What to tell someone whose computer lacks a program, in the words of their own system."""

import platform
from pathlib import Path

INSTALLERS = {
    "debian": "sudo apt install",
    "fedora": "sudo dnf install",
    "arch": "sudo pacman -S",
    "suse": "sudo zypper install",
}
"""By the family of a Linux distribution. They all use the package names that we advise."""

APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")

ALLOW_IN_APPARMOR = """AppArmor, as in Ubuntu 24.04, must be told to allow it. This allows bubblewrap alone:
    sudo apt install apparmor-profiles
    sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/
    sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict"""


def for_sandbox(installed: bool) -> str:
    """How to get a bubblewrap that works."""
    if platform.system() == "Darwin":
        return "macOS cannot run it. Mark on a Linux computer, or in a Linux virtual machine."
    if platform.release().endswith("-Microsoft"):  # WSL 2 has a kernel named -microsoft-standard
        return "WSL 1 cannot run it. In PowerShell, run wsl --list, then wsl --set-version NAME 2"
    if not installed:
        return _on_linux("bubblewrap")
    if APPARMOR_SWITCH.exists() and APPARMOR_SWITCH.read_text().strip() == "1":
        return ALLOW_IN_APPARMOR
    return (
        "It needs unprivileged user namespaces, which a container or an administrator may forbid."
    )


def for_browser() -> str:
    """How to get Chromium or Chrome."""
    return _on_linux("chromium") if platform.system() == "Linux" else "Install Google Chrome."


def _on_linux(package: str) -> str:
    try:
        release = platform.freedesktop_os_release()
    except OSError:
        release = {}
    for family in f"{release.get('ID', '')} {release.get('ID_LIKE', '')}".split():
        if family in INSTALLERS:
            return f"Install it with: {INSTALLERS[family]} {package}"
    return f"Install your distribution's package {package}."
