"""What the tests in a browser share."""

from axe_playwright_python.sync_playwright import Axe

PHONE, DESKTOP = {"width": 390, "height": 800}, {"width": 1280, "height": 800}


def serious_findings(tab):
    found = Axe().run(tab).response["violations"]
    return [
        (each["id"], each["nodes"][0]["html"])
        for each in found
        if each["impact"] in ("serious", "critical")
    ]
