"""A collection that has a password, in Chromium."""

import pytest

PASSWORD = "correct horse 电池"


@pytest.mark.parametrize("address", ["/?q=jaguar", "/sessions/{}/manage"])
def test_an_export_link_leads_to_signing_in_and_back(visit, sample, address):
    sample.access().set_password(PASSWORD)
    page, address = visit(), address.format(sample.start_session("jaguar").id)

    def sign_in(tab):
        tab.get_by_label("Password").fill(PASSWORD)
        tab.get_by_role("button", name="Sign in").click()
        tab.wait_for_url(lambda url: url.endswith(address))

    page.goto(address)
    sign_in(page)
    (other := page.context.new_page()).goto(address)
    other.get_by_role("button", name="Sign out").click()
    other.get_by_label("Password").wait_for()

    page.get_by_role("link", name="RIS", exact=True).click()
    sign_in(page)
    with page.expect_download() as started:
        page.get_by_role("link", name="RIS", exact=True).click()
    assert started.value.suggested_filename == "jaguar.ris"
    assert page.url.endswith(address)
