# The fields of the survey's last page, when the study names no `questions`.
q-employment_sector: [Engineering-STEM, Health-STEM, Humanities, Other, Prefer not to say]
q-race: [Asian, Black, White, Mixed, Other, Prefer not to say]
q-education: [Highschool, Graduate, Postgraduate, Other, Prefer not to say]
q-sex: [female, male, Other, Prefer not to say]
q-age: [18-30, 31-40, 41-50, 51+, Prefer not to say]
q-language: [L1, L2, Prefer not to say]
q-nationality_group: [Africa, Asia, Europe, North America, South America, Oceania, Prefer not to say]
