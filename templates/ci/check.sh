bayesgrade check {{ ("./" + notebooks[0]) | quote }} --exercise {{ ("./" + key) | quote }} \
  --html feedback/feedback.html --junit feedback/junit.xml
