import logging

from matplotlib.figure import Figure

from common.reports.page import Report
from common.reports.warnings import keeping_warnings


def test_names_stay_text_and_pictures_are_embedded(tmp_path):
    name = r"<script>$\broken$ 砂岩"
    report, figure = Report(name), Figure((1, 1))
    figure.suptitle(name)
    report.table([{name: name}])
    report.figure(figure, name)
    report.write(tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<script>" not in page
    assert "砂岩" in page
    assert 'src="data:image/png;base64,' in page


def test_a_commands_warnings_are_kept_once_and_as_text(tmp_path, caplog):
    with keeping_warnings():
        for _ in range(2):
            logging.getLogger("seisfacies.io").warning("<b> is odd")
        Report("Title").write(tmp_path)
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count("&lt;b&gt; is odd") == 1
    assert "<b> is odd" in caplog.text
