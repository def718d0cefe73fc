type: google.api.Service
config_version: 3
http:
  rules:
    - selector: notes.Notes.GetNote
      get: /v1/notes/{id}
    - selector: notes.Notes.AddNote
      post: /v1/notes
      body: "*"
