notation: 0.1
score: score-0.1.maps.yaml
version: 1.0
description: Every key that a Content Instance can have.

initial: { jetty: 2 }
marks: { tickets: 5 }
