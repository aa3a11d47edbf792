"""Unicode is read in silence. Any other encoding is a guess, and says so."""

import pytest

from alviz import load_corpus, load_table

FRENCH = "C’est déjà l’été à Noël – “très” bien, 5 € où ça"


def as_file(text, repeats):
    return "text\tlabel\n" + f"{text}\ta\n" * repeats


@pytest.mark.parametrize(
    ("encoding", "text", "repeats"),
    [
        ("cp1252", FRENCH, 1),
        ("cp1252", FRENCH, 40),
        ("cp1252", "Größe, Füße und Übermaß: 20 m² bei 5 °C", 1),
        ("cp1252", "¿Qué pasó, señor? ¡Atenção, não há opções!", 1),
        ("cp1250", "Paczka nie dotarła, proszę o szybką odpowiedź", 1),
        ("cp1252", "La stampante è rotta, però non so più perché, è già la terza volta", 60),
        ("cp1252", "Der Drucker läuft nicht, könnten Sie das bitte prüfen? Grüße", 60),
        ("cp1252", "Skrivaren är trasig och går inte att köra, kan någon hjälpa", 60),
        ("cp1252", "Não consigo imprimir, a impressora está com problemas de conexão, você vê", 60),
        ("cp1251", "Принтер не работает, пожалуйста, помогите мне его настроить", 20),
        ("cp1250", "Drukarka nie działa, proszę o pomoc, bo już późno i są błędy", 40),
        ("cp1250", "Tiskárna nefunguje, prosím o pomoc, děkuji, už je to příliš těžké", 40),
        ("cp1250", "Račun je pogrešan, neću više čekati, molim vas pomoć", 60),
        ("cp1250", "A nyomtató nem működik, kérem segítsen, előre köszönöm", 40),
        ("cp1254", "Yazıcı çalışmıyor, lütfen yardım edin, teşekkürler", 40),
        ("cp932", "請求書の金額が間違っています。配達はいつになりますか。", 20),
        ("gb18030", "打印机不能工作了，请帮我看一下这个问题。", 20),
    ],
    ids=lambda value: ascii(value)[:12],
)
@pytest.mark.parametrize("n_plain", [0, 2000])
def test_code_pages(save, encoding, text, repeats, n_plain):
    content = as_file("the parcel came late", n_plain) + f"{text}\ta\n" * repeats
    path = save(content.encode(encoding))
    with pytest.warns(UserWarning, match="is a guess.*encoding="):
        corpus = load_corpus(path)
    assert corpus.texts[n_plain:] == (text,) * repeats
    assert "encoding=" in corpus.summary
    assert load_corpus(path, encoding=encoding).texts == corpus.texts


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (as_file("now only £20", 2).encode("cp1252"), "[£Ł]20"),
        (as_file("Süd", 1).encode() + "Süd\tb\n".encode("cp1252"), "S..d"),
        (as_file("Süd", 6000).encode() + "Süd\tb\n".encode("cp1252"), "S\ufffdd"),
    ],
    ids=["too short to tell", "mixed", "mixed at the very end"],
)
def test_a_wrong_guess_shows_a_word_as_it_was_read(save, content, shown):
    with pytest.warns(UserWarning, match=f"gives '{shown}'.*encoding="):
        load_corpus(save(content))


@pytest.mark.filterwarnings("ignore:.*is a guess")
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le", "utf-16-be"])
def test_a_table_of_digits_that_begins_like_a_bitmap(save, encoding):
    content = "BMI,größe\n" + "".join(f"{n + 20},£{n}\n" for n in range(500))
    assert load_table(save(content.encode(encoding)), features="BMI").frame.shape == (500, 2)


def test_a_named_encoding_that_does_not_fit_is_refused(save):
    for encoding in ("utf-8", "no such codec"):
        with pytest.raises(ValueError, match=f"cannot be read with encoding='{encoding}'"):
            load_corpus(save(as_file(FRENCH, 2).encode("cp1252")), encoding=encoding)
