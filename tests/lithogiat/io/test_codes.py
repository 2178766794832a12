from lithogiat.io.codes import class_codes


def test_a_class_keeps_its_code_whatever_the_other_classes():
    assert class_codes(["Arenito", "Shale"]) == class_codes(["Coal", "ARENITO", "shale"])[1:]


def test_codes_never_change_between_releases():
    assert class_codes(["Sandstone", "Shale", "Arenito", 65000]) == [1, 5, 12108, 65000]


def test_a_name_never_takes_another_classs_code():
    assert class_codes(["Sandstone", 1]) == [2, 1]
