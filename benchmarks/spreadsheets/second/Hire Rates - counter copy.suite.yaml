# Synthetic conversations with model-written answers. Today is 2027-01-07.
- name: rate and deposit
  turns:
  - user: how much a day for the mini digger mate
    says:
    - '115'
  - user: and the deposit?
    says:
    - '500'
- name: list for decorating
  turns:
  - user: What have you got in the way of decorating kit? Show me all of it
    says:
    - Floor Sander
    - Wallpaper Steamer
    never:
    - Rotavator
- name: count of electric building tools
  turns:
  - user: how many different building tools are electric
    says:
    - 2|two
- name: lightest groundwork tool
  turns:
  - user: I've a bad back, what's the lightest groundwork machine
    says:
    - Trench Rammer
    never:
    - Mini Digger
- name: a tool that is unavailable
  turns:
  - user: need to hire 1 wood chipper
    says:
    - out of stock|sold out|not available|unavailable|none left|not in stock|none available
    bookings: []
- name: a tool that is absent
  turns:
  - user: Do you do chainsaws?
    never:
    - Cement Mixer
    - Wacker Plate
    - Floor Sander
    bookings: []
- name: hire with a date
  turns:
  - user: Kitchen's flooded. Can I hire 3 dehumidifiers for tomorrow
    says:
    - Dehumidifier
    bookings: []
  - user: yes do it
    bookings:
    - name: Dehumidifier
      quantity: 3
- name: bound on weight
  turns:
  - user: any petrol building tools under 20kg
    says:
    - Disc Cutter
    never:
    - Breaker
    - Wacker
- name: swap the tool
  turns:
  - user: book one rotavator for 6th February
  - user: correct
    bookings:
    - name: Rotavator
      quantity: 1
  - user: actually can you change that booking to the lawn scarifier
  - user: 'yes'
    bookings:
    - name: Scarifier
      quantity: 1
- name: declined at the readback
  turns:
  - user: I want to hire two cement mixers on Monday
    says:
    - Cement Mixer
  - user: no hold off, I'll check with the gaffer first
    bookings: []
