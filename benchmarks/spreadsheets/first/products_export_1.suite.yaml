# Synthetic conversations with model-written answers.
- name: order a variant
  today: 2027-01-07
  turns:
  - user: Hi! Can I order 2 of the Everyday Tee in sage, size M
    meaning: hello; name = Everyday Tee; quantity = 2; colour = Sage; size = M; book
    says:
    - Everyday Tee
    bookings: []
  - user: Yes that's it
    meaning: 'yes'
    bookings:
    - name: Everyday Tee
      quantity: 2
- name: colours of a product
  today: 2027-01-07
  turns:
  - user: what colours does the fellside jumper come in
    meaning: name = Fellside Jumper; colour options
    says:
    - Navy
    - Oatmeal
    never:
    - Charcoal
- name: a variant that is sold out
  today: 2027-01-07
  turns:
  - user: have you got the navy fellside in size M?
    meaning: name = Fellside Jumper; colour = Navy; size = M; available
    says:
    - out of stock|sold out|not available|unavailable|none left|not in stock
    bookings: []
- name: sale price
  today: 2027-01-07
  turns:
  - user: How much is the yellow Squall Jacket in a small?
    meaning: name = Squall Jacket; colour = Yellow; size = S; price?
    says:
    - '89'
- name: a size that costs more
  today: 2027-01-07
  turns:
  - user: price of the white everyday tee in XL pls
    meaning: name = Everyday Tee; colour = White; size = XL; price?
    says:
    - '20'
    never:
    - £18
- name: list of jackets
  today: 2027-01-07
  turns:
  - user: Could you list the jackets you sell
    meaning: type = Jacket; list
    says:
    - Squall
    - Drover
    never:
    - Beanie
    - Gansey
- name: dearest jumper
  today: 2027-01-07
  turns:
  - user: money no object, whats your most expensive jumper
    meaning: type = Jumper; price highest
    says:
    - Gansey
    never:
    - Fellside
- name: hat in a budget and then buy it
  today: 2027-01-07
  turns:
  - user: looking for a red hat, under 20 quid
    meaning: colour = Red; type = Hat; price < 20
    says:
    - Bobble Beanie
    never:
    - Tweed
  - user: lovely, I'll have one
    meaning: quantity = 1; book
    bookings: []
  - user: go ahead
    meaning: 'yes'
    bookings:
    - name: Bobble Beanie
      quantity: 1
- name: change a quantity
  today: 2027-01-07
  turns:
  - user: three pairs of the boot socks in L please, I'd like to buy them
    meaning: name = Boot Socks; size = L; quantity = 3; book
  - user: correct
    meaning: 'yes'
    bookings:
    - name: Boot Socks
      quantity: 3
  - user: oh and add two more pairs to that order
    meaning: quantity += 2
  - user: 'yes'
    meaning: 'yes'
    bookings:
    - name: Boot Socks
      quantity: 5
- name: more than the stock
  today: 2027-01-07
  turns:
  - user: I want to order 5 Skipper Ganseys in size L
    meaning: name = Skipper Gansey; size = L; quantity = 5; book
    bookings: []
  - user: 'yes'
    meaning: 'yes'
    bookings: []
