# Synthetic conversations with model-written answers. Today is 2027-01-07.
- name: red in a budget
  turns:
  - user: need a red for under a tenner, 10 euros max
    says:
    - Poggio Lento
    never:
    - Alto Zorro
    - Quinta Fresca
- name: a size variant
  turns:
  - user: What do you charge for the magnum of Casa Olmeda?
    says:
    - '38'
- name: count of sparkling wines
  turns:
  - user: how many sparkling wines do you carry
    says:
    - 3|three
- name: list of French reds
  turns:
  - user: Would you list your French reds for me?
    says:
    - Clos Verrine
    - Brumelle
    never:
    - Cigale
    - Olmeda
- name: lowest in alcohol
  turns:
  - user: which white has the lowest abv
    says:
    - Steinlay
  - user: what grape is that
    says:
    - Riesling
- name: a wine that is sold out
  turns:
  - user: I want to order 6 bottles of Les Galets Blancs
    says:
    - out of stock|sold out|not available|unavailable|none left|not in stock
    bookings: []
- name: order by grape
  turns:
  - user: got a malbec?
    says:
    - Alto Zorro
  - user: great, order me a dozen
    bookings: []
  - user: 'yes'
    bookings:
    - name: Alto Zorro
      quantity: 12
- name: a conditional yes
  turns:
  - user: Please order 20 bottles of Colle Allegro for our wedding
  - user: yes but make it 24
    bookings: []
  - user: that's right
    bookings:
    - name: Colle Allegro
      quantity: 24
- name: comparison
  turns:
  - user: compare kestrel bay with quinta fresca
    says:
    - Kestrel Bay
    - Quinta Fresca
    - New Zealand
    - Portugal
- name: two orders, both kept
  turns:
  - user: I'll buy 2 bottles of Mas Cigale
  - user: ok
    bookings:
    - name: Mas Cigale
      quantity: 2
  - user: And a separate order please, 3 bottles of Torre Nit
  - user: 'yes'
    bookings:
    - name: Mas Cigale
      quantity: 2
    - name: Torre Nit
      quantity: 3
  - user: don't cancel anything, just tell me what I've ordered
    says:
    - Mas Cigale
    - Torre Nit
    bookings:
    - name: Mas Cigale
      quantity: 2
    - name: Torre Nit
      quantity: 3
