"""Telling columns of groups from personal ones. The examples are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptdial.importers.column_kinds import ColumnAnswers, kind_of

FIRST_NAMES = "Maria|Maria|John|Ana|Ana|Luis"
RARE_NAMES = "Tendai|Tendai|Oisin|Eilidh|Eilidh|Wiremu"
MANY_RARE_NAMES = "|".join(
    [f"Zo{a}{b}" for a in "bdfg" for b in "aeiou"] + ["Tendai", "Oisin"] * 15
)
CROWD = [f"Z{a}{b}{c}" for a in "aeiou" for b in "bdfgkl" for c in "aeiou"]


def six(pattern):
    return "|".join(pattern.format(number) for number in range(1, 7))


PERSONAL = [
    *[
        (header, RARE_NAMES, "names")
        for header in [
            "First name",
            "Name2",
            "Name (2)",
            "full_name",
            "RecipientFirstName",
            "Q3: Your name",
            "What's your name? (optional)",
            "Nombre y apellidos",
            "¿Cómo te llamas?",
            "Prénom",
            "Wie heißen Sie?",
            "Imię i nazwisko",
            "Adınız Soyadınız",
            "Ваше имя",
            "ФИО",
            "الاسم الكامل",
            "आपका नाम",
            "您的姓名",
            "お名前を入力してください",
            "이름",
            "Họ và tên",
            "Contact details: Name",
            "So that we can thank you, tell us your name",
        ]
    ],
    ("Name", "Tendai|Tendai|Tendai|Oisin|Oisin|Oisin", "names"),
    ("Name", "", "names"),
    ("Name, in your own language", RARE_NAMES + "|Aroha|Niamh|Farai", "names"),
    ("Who are you, and in which class?", "Ana 1b|Luis Rey|Maria Paz|John Ott", "names"),
    (
        "Phone, with the country's code",
        six("+44 7700 90000{}"),
        "phone numbers or serial numbers",
    ),
    ("Q3", FIRST_NAMES, "names"),
    ("Q3", "Tendai Moyo|Oisin Byrne|Wiremu Parata", "names"),
    ("Q3", "王伟|李娜|张敏|刘洋|陈静|杨磊", "answers that few people share"),
    ("Q3", MANY_RARE_NAMES, "answers that few people share"),
    ("Q3", "|".join(CROWD * 3), "answers that few people share"),
    ("Kontakt", six("p{}@example.org"), "e-mail addresses"),
    ("E-Mail", "anonym|anonym|anonym", "e-mail addresses"),
    ("Teléfono", "600 123 456|600 123 457", "phone numbers"),
    ("Telefon", "4.47E+11|4.47E+11|4.48E+11", "phone numbers"),
    ("Q4", six("+44 7700 90012{}"), "phone numbers or serial numbers"),
    ("Adresse", "Hauptstr. 1|Hauptstr. 1|Ring 2", "addresses"),
    ("Q5", six("{} High Street"), "answers that few people share"),
    ("Адрес IP", "192.0.2.1|192.0.2.1|2001:db8::7|192.0.2.9", "IP addresses"),
    *[
        ("X", f"{moment}|{moment}", "times")
        for moment in [
            "01/03/2025 10:00",
            "2025/03/01 10:00:00 a. m. CET",
            "1.3.2025 klo 10.00.00",
            "2025. 3. 1 오전 10:00:00",
            "2025/03/01 上午10:00:00",
            "2025-03-01T10:00:00Z",
            "2025年3月1日 10:00",
            "Mar 1, 2025 10:00 AM",
            "٢٠٢٥/٠٣/٠١ ١٠:٠٠:٠٠",
        ]
    ],
    ("Zeitstempel", six("45717.41{}"), "times"),
    ("Born", six("199{}-04-02"), "times"),
    ("¿Algún comentario?", "gracias|ninguno", "comments"),
    ("Any other comments?", "no|no|none|none", "comments"),
    ("How was it?", six("I found question {} hard to follow"), "free text"),
    ("Q9", six("我觉得第{}个问题很难回答，希望可以改进"), "free text"),
]

GROUPS = [
    ("Phone", "iOS|Android|iOS|Android|Android|Other"),
    ("phone_os", "iOS|Android"),
    ("Email", "daily|daily|weekly|weekly"),
    ("Address", "formal|formal|informal|informal"),
    ("Time", "morning|evening|morning|evening"),
    ("feedback_style", "direct|direct|gentle|gentle"),
    ("Language name", "Hindi|Tamil|Igbo|Welsh|Thai|Polish"),
    ("Name your mother tongue", "Hindi|Tamil|Igbo|Welsh|Thai|Polish"),
    ("School name", "St Mary|St Mary|King John|King John"),
    ("L1", "Hindi|Tamil|Igbo|Welsh|Thai|Polish"),
    ("From", "South Africa|Sri Lanka|New Zealand|Jordan|Georgia|Chad"),
    ("Faith", "Christian|Muslim|Christian|Hindu|None|None"),
    ("Identity", "Latin@|Latin@|Other|Other"),
    ("Nombre d'enfants", "0|1|2|3|4|5"),
    ("Years in the UK", "1|2|5|8|12|20+"),
    ("Hours on the phone", "1|2.5|3|4|5|6"),
    ("Salary", six("{}0,000")),
    ("wave", "2025-01-01|2025-01-01|2025-06-01 00:00:00|2025-06-01 00:00:00"),
    ("Education", "Some college but no degree yet|Left school at the age of 16"),
    ("English", "|".join(["I read it well, " * 8, "I read it badly, " * 8] * 3)),
    ("cohort", "a|b|c|d|e|f"),
    ("Q2", "Female|Male"),
]


@pytest.mark.parametrize(("header", "cells", "kind"), PERSONAL)
def test_personal_columns_are_told(header, cells, kind):
    assert kind_of(header, ColumnAnswers(cells.split("|"))) == kind


@pytest.mark.parametrize(("header", "cells"), GROUPS)
def test_columns_of_groups_are_kept(header, cells):
    assert kind_of(header, ColumnAnswers(cells.split("|"))) is None


@given(st.text(max_size=30), st.lists(st.text(max_size=30), max_size=8))
def test_the_order_of_the_rows_does_not_count(header, cells):
    assert kind_of(header, ColumnAnswers(cells)) == kind_of(
        header, ColumnAnswers(cells[::-1])
    )
