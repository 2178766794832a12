from matplotlib.figure import Figure

from common.reports.page import Report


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
