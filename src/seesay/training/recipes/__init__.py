"""One recipe for each way to make a model. A new one is a `base.Recipe`, and a line here."""

# Module and class. They are imported when needed, since most need PyTorch.
RECIPES = {
    "nearest": "seesay.training.recipes.nearest:NearestRecipe",
    "words": "seesay.training.recipes.words:WordsRecipe",
    "phones": "seesay.training.recipes.phones:PhonesRecipe",
    "units": "seesay.training.recipes.units:UnitsRecipe",
    "nic": "seesay.papers.nic.recipe:NicRecipe",
    "phi-lstm": "seesay.papers.phi_lstm.recipe:PhiLstmRecipe",
    "image2speech": "seesay.papers.image2speech.recipe:Image2SpeechRecipe",
}
