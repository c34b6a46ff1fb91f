package io.github.executorguard.shop;

import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class PriceController {
  private final Orders orders;

  PriceController(Orders orders) {
    this.orders = orders;
  }

  @GetMapping("/price")
  int price(@RequestParam("item") String item) {
    return orders.price(item);
  }
}
