# The second request, after a reply whose answer line may be the document's. A form's own lines often look like one.
retry: |-
  The document has that same answer line, so it may be copied. Reply again, with the same quotes if they
  bear you out. End with the words "My own answer:" and then your answer, in the form that was asked for.
