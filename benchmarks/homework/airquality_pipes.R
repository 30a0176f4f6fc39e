library(dplyr)
air <- airquality |> na.omit() |> mutate(log_ozone = log(Ozone))
summer <- air |> filter(Month <= 8)
autumn <- air |> filter(Month == 9)

fit <- lm(log_ozone ~ Temp + Wind + Solar.R, data = summer)

autumn <- autumn |>
  mutate(fitted = predict(fit, autumn),
         resid = log_ozone - fitted)

autumn |>
  summarise(mse = mean(resid^2),
            rmse = sqrt(mean(resid^2)),
            mae = mean(abs(resid)))

train_mse <- fit$residuals^2 |> mean()
train_mse
