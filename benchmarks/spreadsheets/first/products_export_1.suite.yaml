# Synthetic conversations with model-written answers. Today is 2027-01-07.
- name: order a variant
  turns:
  - user: Hi! Can I order 2 of the Everyday Tee in sage, size M
    says:
    - Everyday Tee
    bookings: []
  - user: Yes that's it
    bookings:
    - name: Everyday Tee
      quantity: 2
- name: colours of a product
  turns:
  - user: what colours does the fellside jumper come in
    says:
    - Navy
    - Oatmeal
    never:
    - Charcoal
- name: a variant that is sold out
  turns:
  - user: have you got the navy fellside in size M?
    says:
    - out of stock|sold out|not available|unavailable|none left|not in stock
    bookings: []
- name: sale price
  turns:
  - user: How much is the yellow Squall Jacket in a small?
    says:
    - '89'
- name: a size that costs more
  turns:
  - user: price of the white everyday tee in XL pls
    says:
    - '20'
    never:
    - £18
- name: list of jackets
  turns:
  - user: Could you list the jackets you sell
    says:
    - Squall
    - Drover
    never:
    - Beanie
    - Gansey
- name: dearest jumper
  turns:
  - user: money no object, whats your most expensive jumper
    says:
    - Gansey
    never:
    - Fellside
- name: hat in a budget and then buy it
  turns:
  - user: looking for a red hat, under 20 quid
    says:
    - Bobble Beanie
    never:
    - Tweed
  - user: lovely, I'll have one
    bookings: []
  - user: go ahead
    bookings:
    - name: Bobble Beanie
      quantity: 1
- name: change a quantity
  turns:
  - user: three pairs of the boot socks in L please, I'd like to buy them
  - user: correct
    bookings:
    - name: Boot Socks
      quantity: 3
  - user: oh and add two more pairs to that order
  - user: 'yes'
    bookings:
    - name: Boot Socks
      quantity: 5
- name: more than the stock
  turns:
  - user: I want to order 5 Skipper Ganseys in size L
    bookings: []
  - user: 'yes'
    bookings: []
