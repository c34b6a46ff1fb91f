package io.github.executorguard.shop;

import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.PropertySource;

/** The application that the manual's page on testing tests. The page quotes this package. */
@SpringBootApplication
@PropertySource("classpath:io/github/executorguard/shop/shop.properties")
class ShopApplication {}
