# ISO 3166 codes by continent, and names in everyday use that the standard lacks.
continents:
  Africa: >-
    AO BF BI BJ BW CD CF CG CI CM CV DJ DZ EG EH ER ET GA GH GM GN GQ GW KE KM LR LS LY MA MG ML MR MU MW MZ NA NE NG RE
    RW SC SD SH SL SN SO SS ST SZ TD TG TN TZ UG YT ZA ZM ZW
  Asia: >-
    AE AF AM AZ BD BH BN BT CN GE HK ID IL IN IQ IR JO JP KG KH KP KR KW KZ LA LB LK MM MN MO MV MY NP OM PH PK PS QA SA
    SG SY TH TJ TL TM TR TW UZ VN YE
  Europe: >-
    AD AL AT AX BA BE BG BY CH CY CZ DE DK EE ES FI FO FR GB GG GI GR HR HU IE IM IS IT JE LI LT LU LV MC MD ME MK MT NL
    NO PL PT RO RS RU SE SI SK SM UA VA XK
  North America: >-
    AG AI AW BB BM BS BZ CA CR CU CW DM DO GD GL GP GT HN HT JM KN KY LC MQ MX NI PA PR SV TC TT US VC VG VI
  South America: AR BO BR CL CO EC FK GF GY PE PY SR UY VE
  Oceania: AS AU CK FJ FM GU KI MH NC NR NZ PF PG PW SB TO TV VU WS
names: {UK: GB, Britain: GB, Great Britain: GB, England: GB, Scotland: GB, Wales: GB, Northern Ireland: GB, Russia: RU,
  Turkey: TR, Korea: KR, Ivory Coast: CI, UAE: AE, Palestine: PS, Palestinian Territory: PS, Kosovo: XK, Macedonia: MK,
  Swaziland: SZ, Brunei: BN, Cape Verde: CV, Holland: NL, Macau: MO, Burma: MM, Democratic Republic of the Congo: CD}
