name: nda
version: 1
description: >-
  A non-disclosure agreement, read for the side that receives the information. The decision rule is an illustration,
  and no legal advice.
role: contracts lawyer
definitions:
  recipient: The party that is given the confidential information, whatever the agreement calls it.
  discloser: The party that gives it.
questions:
  - id: limited_use
    text: May the recipient use the information only for the agreed purpose?
    statement: The information may be used only for the stated purpose.
    terms: [purpose, solely, use, exploit, own benefit]
  - id: marking_required
    text: Is information protected only if it is marked or identified as confidential?
    statement: Information must be marked as confidential to be protected.
    terms: [marked, labelled, labeled, legend, designated, identified, stamped]
  - id: oral_covered
    text: Is information that is given by word of mouth protected?
    statement: Confidential information includes information given orally.
    terms: [oral, orally, verbal, verbally, spoken, any form]
  - id: employees
    text: May the recipient pass the information to employees who need it?
    statement: The information may be disclosed to employees.
    terms: [employees, staff, personnel, officers, need to know, representatives]
  - id: advisers
    text: May the recipient pass the information to outside advisers or contractors?
    statement: The information may be disclosed to advisers or consultants.
    terms: [advisers, advisors, consultants, contractors, attorneys, accountants, counsel, agents]
  - id: public_excluded
    text: Is information that is already public left out of the obligations?
    statement: The obligations do not apply to publicly available information.
    terms: [public, publicly, public domain, generally known, generally available]
  - id: independent_work
    text: Is the recipient free to develop similar information independently?
    statement: The obligations do not apply to information that is developed independently.
    terms: [independently, independent, developed]
  - id: compelled_disclosure
    text: May the recipient disclose the information where the law or a court requires it?
    statement: The information may be disclosed when the law requires it.
    terms: [required by law, court, subpoena, compelled, regulation, regulatory, governmental, legal process]
  - id: notice_first
    text: Must the recipient tell the discloser of such a demand?
    when: {compelled_disclosure: yes}
    statement: Notice must be given when the law requires disclosure.
    terms: [notify, notice, inform, protective order, required by law, compelled, subpoena]
  - id: return_or_destroy
    text: Must the recipient return or destroy the information?
    statement: The information must be returned or destroyed.
    terms: [return, destroy, destruction, erase, delete, deliver up]
  - id: may_keep_copy
    text: May the recipient keep a copy after that?
    when: {return_or_destroy: yes}
    statement: A copy of the information may be retained.
    terms: [retain, keep, archival, archive, backup, back-up, copies]
  - id: no_reverse_engineering
    text: Is reverse engineering forbidden?
    if_silent: no
    statement: Reverse engineering is prohibited.
    terms: [reverse engineer, decompile, disassemble]
  - id: no_licence
    text: Does the discloser keep all rights in the information?
    statement: No license or right in the information is granted.
    terms: [license, licence, property of, ownership, title, grant]
  - id: survives
    text: Do obligations go on after the agreement ends?
    statement: Obligations continue after the agreement ends.
    terms: [survive, termination, expiration, expiry, continue, remain in force]
  - id: non_solicit
    text: Is a party forbidden to solicit or hire the other's staff?
    if_silent: no
    statement: A party must not solicit or hire the other party's employees.
    terms: [solicit, solicitation, entice, hire, employ, induce, poach]
  - id: non_compete
    text: Is the recipient forbidden to compete with the discloser?
    if_silent: no
    statement: A party must not engage in a competing business.
    terms: [compete, competing, competition, competitor, competitive]
  - id: governing_law
    text: Which state's or country's law governs the agreement?
    type: spans
decision:
  all:
    - compelled_disclosure
    - at_least: 2
      of: [public_excluded, independent_work, employees]
    - {not: non_solicit}
    - {not: non_compete}
