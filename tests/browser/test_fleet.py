"""What Fleet says of devices and outliers, and what its buttons do."""

from support.histories import Cards
from support.result_files import store
from support.scripted_rig import gpu


def states(page, host):
    return [row[1] for row in page.rows(host)]


def test_outliers_follow_the_farm_and_a_rare_series_does_not_deny_them(browser, bare_farm):
    def measure(day, slow):
        cards = Cards()
        for card in range(8):
            cards.run(card, day, host=f"gpu{card}").figure("made.up", 800 if card == slow else 1000)
        store(bare_farm, *cards.figure("seldom.run", 1).lines)

    measure(1, slow=5)
    page = browser.sign_in(bare_farm, view="fleet")
    assert [row[0] for row in page.rows("Outliers")] == ["gpu5 SCRIPTED-5"]
    assert "too few peers in 1 of its series" in page.text and "not judged" not in page.text
    measure(2, slow=2)
    page.wait_for_text("gpu2 SCRIPTED-2")
    assert page.click("gpu2 SCRIPTED-2").one(".title h2").text == "gpu2 SCRIPTED-2"


def test_a_card_keeps_its_own_drain_and_no_drain_hides_a_trouble(browser, bare_farm, new_rig):
    farm, host, rig = bare_farm, "h", new_rig(gpu(["device"]), gpu())
    agent = farm.start_agent(host, env=rig.env)
    farm.wait_for_devices(2)
    rig.trouble(0, "device")
    farm.cli("submit", "latency.global", "--device=SCRIPTED-0")
    farm.wait_for_device("quarantined")
    page = browser.sign_in(farm, view="fleet")
    assert "It ends by itself" in states(page, host)[0] and "Resume" not in page.text

    farm.cli("drain", "SCRIPTED-1", "--reason=loud fan")
    page.click("Drain host").type("reason", "new driver")
    page.click("Drain host", "dialog").wait_for_text("drained quarantined new driver")
    assert "stays drained for a reason of its own: loud fan" in page.click("Resume host").text
    page.click("Resume host", "dialog").wait_for_text("It ends by itself")
    assert states(page, host)[1] == "drained loud fan" and "Resume host" not in page.text

    agent.stop()
    page.wait_for_text("drained offline loud fan")
    assert len(page.click("offline 2").rows(host)) == 2

    page.click("Resume")
    farm.cli("resume", "SCRIPTED-1")
    page.click("Resume", "dialog").wait_for_text("Nothing has changed")
    assert page.one("dialog").is_displayed()
