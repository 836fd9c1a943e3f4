# Words by which the headers of forms are told apart, in the forms' usual languages.
# Case and the accents of Latin letters do not count. Model-written.

kinds:
  names: >-
    name names surname forename firstname lastname fullname username nickname initials
    signature nombre nombres apellido apellidos llamas llama nom prenom appelez nome
    cognome sobrenome apelido chiami vorname nachname familienname heisst heissen naam
    heet heter hedder nazywasz voornaam achternaam namn fornamn efternamn navn fornavn etternavn efternavn nimi
    nimesi etunimi sukunimi imie nazwisko jmeno prijmeni meno priezvisko ime prezime nev
    neve nume numele prenume adi adiniz soyad soyadi soyadiniz isim isminiz nama ten jina
    pangalan όνομα επώνυμο ονοματεπώνυμο имя фамилия отчество фио зовут ім прізвище піб
    име שם اسم الاسم اسمك نام नाम নাম பெயர் ชื่อ นามสกุล 姓名 名字 名称 名稱 姓 氏名 名前 이름 성명 성함
  e-mail addresses: >-
    email mail emailaddress mailadresse mailadres correo courriel eposta posta sahkoposti
    почта почты пошта البريد ईमेल อีเมล 邮箱 邮件 郵件 メール 이메일
  phone numbers: >-
    phone telephone cellphone mobile tel whatsapp telefono movil celular telefone telemovel
    cellulare portable telefon telefonnummer handynummer telefoon telefoonnummer telefonu
    puhelin puhelinnumero telepon телефон телефона الهاتف फोन मोबाइल โทรศัพท์ 电话 電話 手机
    手機 전화 연락처
  addresses: >-
    address street postcode postal zip zipcode latitude longitude direccion domicilio calle
    adresse anschrift strasse plz postleitzahl indirizzo endereco morada cep adres adress
    osoite alamat адрес адреса العنوان पता ที่อยู่ 地址 住所 郵便番号 주소
  times: >-
    timestamp datetime date time datestamp submitdate submitted created modified updated
    start end completion marca inicio finalizacion отметка sygnatura
    fecha hora temporal horodateur heure data ora carimbo datum zeit zeitstempel startzeit
    tijd tijdstempel tidsstampel aikaleima czasowa tarih zaman waktu дата время времени
    التاريخ 时间 時間 日期 日時 タイムスタンプ 타임스탬프 시간
  comments: >-
    comment comments remarks notes note feedback suggestions anything specify comentario
    comentarios observaciones sugerencias especifique observacoes commentaire commentaires
    remarques precisez kommentar kommentare anmerkungen bemerkungen commenti opmerkingen
    uwagi komentarz yorum yorumlar komentar комментарий комментарии ملاحظات टिप्पणी 备注 備註
    意见 意見 コメント 備考 感想 의견

# These add nothing to a header's meaning: "What is your full name?" asks for a name.
fillers: >-
  a an the and or of s e q is are what whats your you please enter type write give provide
  full first last middle given family preferred legal real user participant respondent
  recipient student employee customer worker author contact location home work number no optional
  required any other further additional final else have do text
  cual es tu su sus y de del como te se completo completos primer participante electronico
  numero quel quelle est votre ton et vous complet famille qual o seu il tuo ti wie ist lautet
  ihr ihre dein deine und du sie vor vollstandiger voller hoe u vad hva hvad jak sie wat je jouw uw en volledige ditt
  dit og och koko i teljes si ad lengkap anda ho va
  ваше ваша ваш и как вас полное я та ما هو الكامل מלא آپ आपका पूरा क्या है
  您 你 的 请 請 输入 填写 是 什么 号码 お ご あなた の を 入力 してください アドレス 番号 을 은 번호

# A header with one of these asks for a group, even if everyone's answer differs.
topics: >-
  language languages tongue dialect accent variety country nationality citizenship region
  continent state province city town ethnicity ethnic race religion gender sex education
  degree occupation profession job sector industry employment income age disability group
  team site school class department cohort condition level proficiency
  office campus branch wave
  lengua idioma pais nacionalidad ciudad genero sexo educacion estudios ocupacion edad grupo
  langue pays nationalite ville genre sexe etudes groupe sprache muttersprache land
  staatsangehorigkeit stadt geschlecht bildung beruf alter gruppe lingua paese citta cidade
  escolaridade taal moedertaal jezyk kraj dil ulke bahasa язык страна город пол образование
  اللغة भाषा 语言 語言 母语 母語 言語 国家 国籍 城市 性别 性別 学历 学歴 职业 職業 언어 모국어 국적 성별

# Common given names that are not also a place, a language, a faith or an everyday word.
given_names: >-
  aaron abdul abdullah adam aditya adrian ahmad ahmed aisha akira alan albert alberto
  alejandra alejandro aleksandr alessandro alex alexander alexandra alexei ali alice alicia
  amanda amara amelia amina amir amit amy ana ananya anastasia andre andrea andreas andrei
  andres andrew angela anil anita anja ann anna anne anthony antoine antonio arjun arthur
  ashley ayse barbara beatriz ben benjamin beth bilal bob brian bruno camila camille carl
  carla carlos carmen carol caroline catherine charles charlie charlotte chen chiara chidi
  chloe chris christina christine christopher claire clara claudia cristina dan dana daniel
  daniela dave david deborah deepak dennis diana diego dmitri dmitry donald donna eduardo
  edward elena elif elisa elizabeth ella ellen emeka emil emily emma emmanuel emre eric erik
  erin esther ethan eva eve fatima fatma felipe felix fernanda fernando fiona francesca
  francesco francisco frank fred gabriel gabriela gary george giovanni giulia giuseppe grace
  greg hamza hana hanna hannah hans harry haruto hassan heather heidi helen helena henry
  hiroshi hugo hussein ian ibrahim igor ines ingrid irene irina isaac isabel isabella ivan
  jack jacob jakub james jamie jan jane janet jason javier jean jeff jennifer jenny jessica
  jin jing joan joanna joao joe johan johannes john jonas jonathan jorge jose joseph joshua
  juan judy julia julian juliana julie julien justin karen karim karl katarzyna kate
  katherine katie kelly ken kenji kevin khalid kim kofi kwame lars laura lauren layla lea
  lee leila lena leo leon li liam lily lin linda linh lisa liu lucas lucia lucy luca luis
  luisa lukas luke magdalena manuel marco marcos margaret maria mariam mariana marie marina
  mario mark marta martin mary maryam mateo matteo matthew maya megan mehmet mei melissa
  mia michael michelle miguel mike min minh mohamed mohammad mohammed monica muhammad
  mustafa nadia nancy naomi natalia natalie nathan neha ngozi nguyen nicholas nick nicolas
  nicole nikolai nina noah noor nora olga oliver olivia omar oscar pablo paolo patricia
  patrick paul paula paulo pedro peter petra philip pierre piotr pooja priya rachel rafael
  rahul raj rajesh ravi rebecca ricardo richard rita robert roberto rodrigo rohan rosa ruth
  ryan sakura sam samantha samir samuel sandra sanjay sara sarah scott sean sebastian sergei
  sergio silvia simon sofia sophia sophie stefan stephanie stephen steve steven sunita susan
  sven svetlana takashi tatiana teresa thomas tim timothy tom tomas tomasz tony valentina
  vanessa vera victor vikram vincent vladimir wang wei william xavier yan yasmin ying yuki
  yusuf zainab zara zeynep zhang zoe
  александр алексей анастасия андрей анна дмитрий екатерина елена иван ирина мария михаил
  наталья ольга сергей татьяна محمد أحمد علي عمر فاطمة مريم سارة خالد
