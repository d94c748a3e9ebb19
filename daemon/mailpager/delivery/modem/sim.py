"""What the modem says of its SIM and its network (3GPP TS 27.007). Asking never costs a PIN try."""

import re

from mailpager.delivery.modem.port import Port

# The standard command (8.65), then Quectel's, SIMCom's and Huawei's. Gammu knows none of them.
_PIN_TRIES = {
    "AT+CPINR": r'\+CPINR: *"?SIM PIN"?, *(\d+)',
    'AT+QPINC="SC"': r'\+QPINC: *"SC", *(\d+)',
    "AT+SPIC": r"\+SPIC: *(\d+)",
    "AT^CPIN?": r"\^CPIN: *[^,]*,[^,]*,[^,]*, *(\d+)",
}
_SIM_ERRORS = {  # 9.2.1
    "10": "the modem finds no SIM. Unplug it and put the SIM in.",
    "13": "the SIM doesn't work. Reseat it, or try it in a phone.",
    "14": "the SIM is still starting. Wait a moment.",
    "15": "the modem doesn't accept this SIM. Try it in a phone.",
}
# 7.2: registered, registered for SMS only, and registered with "CSFB not preferred"
_REGISTERED = dict.fromkeys(("1", "6", "9"), "home network") | dict.fromkeys(("5", "7", "10"), "roaming")
_DENIED = "3"


class Fault(Exception):
    """Why the modem can't send, and the remedy."""


def wants_pin(port: Port) -> bool:
    # Gammu's GetSecurityStatus idles for up to a second, which would hold up a send.
    answer = "\n".join(port.ask("AT+CPIN?"))
    if (error := re.search(r"ERROR: *(\d+)", answer)) and error[1] in _SIM_ERRORS:
        raise Fault(_SIM_ERRORS[error[1]])
    state = re.search(r'\+CPIN: *"?([\w -]+)', answer)
    if state and state[1] == "SIM PUK":
        raise Fault("the SIM is blocked. Put it in a phone and type its PUK, which came with it.")
    if state and state[1].startswith("PH-"):
        raise Fault("the modem is locked to another SIM or carrier. Ask its seller to unlock it.")
    return bool(state and state[1] == "SIM PIN")


def pin_tries_left(port: Port) -> int | None:
    answers = (port.find(command, pattern) for command, pattern in _PIN_TRIES.items())
    return next((int(tries) for tries in answers if tries), None)


def card_number(port: Port) -> str | None:
    """The file EF-ICCID, which a locked SIM shows too (ETSI TS 102 221, 13.2)."""
    return port.find("AT+CRSM=176,12258,0,0,10", r'\+CRSM: *144, *0, *"?(\w+)')


def registration(port: Port) -> str:
    # Gammu's GetNetworkInfo takes nine commands, and knows neither LTE (+CEREG) nor "registered for SMS only".
    states = set()
    for kind in ("CREG", "CEREG"):
        state = port.find(f"AT+{kind}?", rf"\+{kind}: *\d, *(\d+)")
        if state in _REGISTERED:
            return _REGISTERED[state]
        states.add(state)
    if states == {None}:
        return "network unknown"
    if _DENIED in states:
        raise Fault("the network turns this SIM away. Check that it is activated and paid for.")
    raise Fault(
        "no network. Check the antenna, move the modem, and see that the carrier still runs its kind of network."
    )
