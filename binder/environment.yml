name: alviz
channels:
  - conda-forge
dependencies:
  - python=3.12 # Binder's default is older than alviz needs
  - pip
  - pip:
      - ipykernel>=7.4 # with some earlier ones, progress never reaches the page
      - ipywidgets>=8.1.5 # alviz also accepts Colab's 7, but JupyterLab needs 8
