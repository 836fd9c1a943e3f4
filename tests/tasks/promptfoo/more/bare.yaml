- vars: {text: bare}
  assert: [{type: not-contains-any, value: [Bern, parks]}]
