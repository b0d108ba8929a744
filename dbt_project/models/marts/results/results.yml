version: 2

models:
  - name: model_evaluations
    description: >
      One row per saved model that has been evaluated with its own data, features and settings: the
      evaluation whose figures are its own. Of several, it is the largest rolling one.
    columns:
      - {name: site, description: The site's name.}
      - {name: model, description: The saved model's name.}
      - {name: target, description: The outcome that it predicts.}
      - {name: run, description: The run that holds the figures.}
      - {name: protocol, description: The evaluation's protocol.}
      - {name: is_outlook, description: Whether the evaluation's rows are states in snapshots.}
