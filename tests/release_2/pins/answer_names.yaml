outcome scored: present
outcome unreadable: present
outcome refused: present
outcome truncated: present
outcome too_long: present
outcome failed: present
outcome unjudged: present
outcome unfinished: present
outcome unrated: present
/answers takes group: present
/answers takes person: present
/answers takes model: present
/answers takes task: present
/answers takes dataset: present
/answers takes item: present
/answers takes outcome: present
/answers takes mark: present
/answers takes text: present
/answers takes order: present
/answers?mark takes right: present
/answers?mark takes partly: present
/answers?mark takes wrong: present
/answers?order takes item: present
/answers?order takes lowest: present
/answers?order takes highest: present
