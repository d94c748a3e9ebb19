import pytest

from mailpager.delivery.modem import sim
from mailpager.delivery.modem.port import Port
from mailpager.simulator import SimulatedModem
from mailpager.simulator.firmware import OK


@pytest.mark.parametrize(("state", "meaning"), [(6, "home network"), (9, "home network"), (10, "roaming")])
def test_every_state_in_which_sms_go_out_counts_as_registered(tmp_path, monkeypatch, state, meaning):
    monkeypatch.setattr(SimulatedModem, "_registration", lambda self, kind: [f"+{kind}: 0,{state}", OK])
    with SimulatedModem(tmp_path / "modem") as modem:
        port = Port(str(modem.link), 115200)
        try:
            assert port.wake()
            assert sim.registration(port) == meaning
        finally:
            port.close()
